// Moves the histogram's lines with the sliders, and the sliders with a drag on the histogram.

const byId = (id) => document.getElementById(id);
const sliders = () => [byId("fail_below"), byId("pass_above")];

function draw(moved) {
  const [low, high] = sliders();
  if (moved === low) low.value = Math.min(low.valueAsNumber, high.valueAsNumber - 1);
  else high.value = Math.max(high.valueAsNumber, low.valueAsNumber + 1);
  for (const end of ["x1", "x2"]) byId(`line-${moved.id}`).setAttribute(end, moved.value);
  byId(`shown-${moved.id}`).textContent = moved.value;
  byId("zone").setAttribute("x", low.value);
  byId("zone").setAttribute("width", high.value - low.value);
  byId("apply").classList.add("primary");
}

document.addEventListener("input", ({ target }) => {
  if (sliders().includes(target)) draw(target);
});

document.addEventListener("pointerdown", (start) => {
  const chart = start.target.closest("#thresholds svg");
  if (!chart) return;
  const { left, width } = chart.getBoundingClientRect();
  const percent = (event) => Math.round((100 * (event.clientX - left)) / width);
  const [nearer] = sliders().sort((a, b) => Math.abs(a.value - percent(start)) - Math.abs(b.value - percent(start)));
  const drag = (event) => {
    nearer.value = percent(event);
    draw(nearer);
  };
  start.preventDefault();
  nearer.focus();
  chart.setPointerCapture(start.pointerId);
  chart.onpointermove = drag;
  chart.onlostpointercapture = () => (chart.onpointermove = null);
  drag(start);
});
