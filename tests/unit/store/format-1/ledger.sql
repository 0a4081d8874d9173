BEGIN TRANSACTION;
CREATE TABLE bans (bucket TEXT PRIMARY KEY, until REAL NOT NULL);
CREATE TABLE blocks (
        id INTEGER PRIMARY KEY, account TEXT NOT NULL, kind TEXT NOT NULL, track TEXT NOT NULL,
        unliked INTEGER NOT NULL, since REAL NOT NULL
    );
INSERT INTO "blocks" VALUES(1,'first','album','{"id": "c564d1a254b507637343a5", "title": "Second", "artists": ["Nova"], "artist_id": "37bb8815a6f95de79d8fcb", "album": "Second", "album_id": "c564d1a254b507637343a5", "year": 2000, "isrc": ""}',0,1799064060.0);
INSERT INTO "blocks" VALUES(2,'first','artist','{"id": "67150953d4b134a05e066a", "title": "Vega", "artists": ["Vega"], "artist_id": "67150953d4b134a05e066a", "album": "", "album_id": "", "year": null, "isrc": ""}',0,1799064060.0);
INSERT INTO "blocks" VALUES(3,'first','song','{"id": "ca4e5b5b3698911dad9cbe", "title": "Fodibababa", "artists": ["Nova"], "artist_id": "37bb8815a6f95de79d8fcb", "album": "Debut", "album_id": "40d835390f877d99558024", "year": 2000, "isrc": ""}',1,1799064060.0);
INSERT INTO "blocks" VALUES(4,'first','song','{"id": "59fbfc2a42eed144035659", "title": "Tecebababa", "artists": ["Nova"], "artist_id": "37bb8815a6f95de79d8fcb", "album": "Debut", "album_id": "40d835390f877d99558024", "year": 2000, "isrc": ""}',0,1799064120.0);
CREATE TABLE facts (
        account TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (account, name)
    );
INSERT INTO "facts" VALUES('','last','first');
INSERT INTO "facts" VALUES('first','own likes','3');
CREATE TABLE rotation (
        account TEXT NOT NULL, artist TEXT NOT NULL, checked_at REAL NOT NULL,
        PRIMARY KEY (account, artist)
    );
CREATE TABLE run_artists (
        run INTEGER NOT NULL REFERENCES runs, artist_id TEXT NOT NULL, done INTEGER NOT NULL,
        PRIMARY KEY (run, artist_id)
    );
INSERT INTO "run_artists" VALUES(1,'37bb8815a6f95de79d8fcb',1);
INSERT INTO "run_artists" VALUES(2,'37bb8815a6f95de79d8fcb',1);
CREATE TABLE runs (
        id INTEGER PRIMARY KEY, account TEXT NOT NULL, command TEXT NOT NULL,
        shelf TEXT NOT NULL, shelf_name TEXT NOT NULL, state TEXT NOT NULL,
        started_at REAL NOT NULL, finished_at REAL
    );
INSERT INTO "runs" VALUES(1,'first','add-artist','liked','Liked Songs','done',1799064000.0,1799064000.0);
INSERT INTO "runs" VALUES(2,'first','add-artist','806e60873e75dc2d7c6a54','Finds','done',1799064060.0,1799064060.0);
INSERT INTO "runs" VALUES(3,'first','refresh','liked','Liked Songs','open',1799064120.0,NULL);
CREATE TABLE saves (
        id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, track TEXT NOT NULL,
        method TEXT NOT NULL, reasons TEXT NOT NULL, state TEXT NOT NULL, sent_at REAL NOT NULL,
        stored_id TEXT NOT NULL DEFAULT '', added_at TEXT NOT NULL DEFAULT ''
    );
INSERT INTO "saves" VALUES(1,1,'{"id": "ca4e5b5b3698911dad9cbe", "title": "Fodibababa", "artists": ["Nova"], "artist_id": "37bb8815a6f95de79d8fcb", "album": "Debut", "album_id": "40d835390f877d99558024", "year": 2000, "isrc": ""}','euclidean','["key 7.0 (yours 6.1)", "loudness -5.5 (yours -9.8)", "instrumentalness 0.52 (yours 0.44)"]','removed',1799064000.0,'ca4e5b5b3698911dad9cbe','2027-01-04T12:00:00Z');
INSERT INTO "saves" VALUES(2,1,'{"id": "265c0f33c2ffb05532bcd3", "title": "Badibababa", "artists": ["Nova"], "artist_id": "37bb8815a6f95de79d8fcb", "album": "Debut", "album_id": "40d835390f877d99558024", "year": 2000, "isrc": ""}','euclidean','["key 9.0 (yours 6.1)", "loudness -12.8 (yours -9.8)", "instrumentalness 0.47 (yours 0.44)"]','saved',1799064000.0,'265c0f33c2ffb05532bcd3','2027-01-04T12:00:00Z');
INSERT INTO "saves" VALUES(3,2,'{"id": "dfd514f8ce739ea3a3f1ea", "title": "Nucebababa", "artists": ["Nova"], "artist_id": "37bb8815a6f95de79d8fcb", "album": "Debut", "album_id": "40d835390f877d99558024", "year": 2000, "isrc": ""}','euclidean','["key 9.0 (yours 6.1)", "loudness -11.3 (yours -9.8)", "instrumentalness 0.59 (yours 0.44)"]','saved',1799064060.0,'dfd514f8ce739ea3a3f1ea','2027-01-04T12:01:00Z');
INSERT INTO "saves" VALUES(4,3,'{"id": "a2526fd801784d65f0865f", "title": "Gudibababa", "artists": ["Nova"], "artist_id": "37bb8815a6f95de79d8fcb", "album": "Debut", "album_id": "40d835390f877d99558024", "year": 2000, "isrc": ""}','euclidean','["key 5.0 (yours 6.1)", "loudness -9.5 (yours -9.8)", "instrumentalness 0.14 (yours 0.44)"]','intended',1799064120.0,'','');
INSERT INTO "saves" VALUES(5,3,'{"id": "9751fe6ea85e6f0df910df", "title": "Racebababa", "artists": ["Nova"], "artist_id": "37bb8815a6f95de79d8fcb", "album": "Debut", "album_id": "40d835390f877d99558024", "year": 2000, "isrc": ""}','euclidean','["key 3.0 (yours 6.1)", "loudness -8.4 (yours -9.8)", "instrumentalness 0.65 (yours 0.44)"]','intended',1799064120.0,'','');
CREATE TABLE spending (bucket TEXT NOT NULL, units INTEGER NOT NULL, at REAL NOT NULL);
INSERT INTO "spending" VALUES('search',1,1799064000.0);
INSERT INTO "spending" VALUES('artist_albums',1,1799064000.0);
INSERT INTO "spending" VALUES('albums',2,1799064000.0);
INSERT INTO "spending" VALUES('artists',1,1799064060.0);
INSERT INTO "spending" VALUES('artist_albums',1,1799064120.0);
CREATE TABLE watched (
        account TEXT NOT NULL, artist_id TEXT NOT NULL, name TEXT NOT NULL,
        PRIMARY KEY (account, artist_id)
    );
INSERT INTO "watched" VALUES('first','37bb8815a6f95de79d8fcb','Nova');
COMMIT;
PRAGMA user_version = 1;
