"""A strict loopback stand-in for Spotify and the other services, on made-up data."""
