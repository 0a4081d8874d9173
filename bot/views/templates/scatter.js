function drawScatter() {
  const style = getComputedStyle(document.documentElement);
  const color = (name) => style.getPropertyValue("--" + name).trim();
  const trace = (name, points, marker, options) => ({
    type: "scatter3d", mode: "markers", name, marker,
    x: points.map((point) => point.coordinates[0]),
    y: points.map((point) => point.coordinates[1]),
    z: points.map((point) => point.coordinates[2]),
    hovertext: points.map((point) => "<b>" + point.title + "</b><br>" + point.artist),
    hoverinfo: "text",
    ...options,
  });
  const axis = (index) => ({
    title: { text: songs.axes[index] }, gridcolor: color("line"), zeroline: false,
    showbackground: false, showspikes: false, nticks: 5, tickfont: { size: 10 },
  });
  const center = { coordinates: songs.center, title: "Your profile", artist: "the mean of your tracks" };
  const numbered = {
    mode: "markers+text", text: songs.picks.map((pick) => String(pick.number)),
    textfont: { color: color("ink"), size: 14 },
  };
  // In a narrow box the axis titles fall outside it, unless the camera stands back.
  const zoom = innerWidth < 500 ? 1.15 : 1;
  const traces = [
    trace(songs.name, songs.rest, { size: 4, color: color("dot"), opacity: 0.5 }),
    trace("Picks", songs.picks, { size: 7, color: color("accent") }, numbered),
    trace("Your profile", [center], { size: 7, color: color("you"), symbol: "diamond" }),
  ];
  Plotly.react("scatter", traces.filter((series) => series.x.length), {
    paper_bgcolor: color("card"), font: { color: color("quiet"), family: "system-ui, sans-serif" },
    margin: { l: 0, r: 0, t: 0, b: 0 }, legend: { orientation: "h", x: 0, y: 0 },
    scene: {
      xaxis: axis(0), yaxis: axis(1), zaxis: axis(2), aspectmode: "cube",
      camera: { eye: { x: 1.95 * zoom, y: 1.35 * zoom, z: 0.8 }, center: { x: 0, y: 0, z: -0.12 } },
    },
  }, { responsive: true, displayModeBar: false, scrollZoom: false });
}
drawScatter();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawScatter);
