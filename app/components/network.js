// vis-network draws shapes and arrows. Each node's label and focus belong to a twin in the DOM.
const OPTIONS = {
  autoResize: false,
  physics: false,
  layout: { improvedLayout: false },
  nodes: { borderWidth: 1.5, chosen: false, font: { size: 0 } },
  edges: { arrows: { to: { scaleFactor: 0.55 } }, arrowStrikethrough: false, chosen: false, selfReference: { size: 12 } },
};
const BASE_FONT = 14;

export class NetworkView {
  drawing = { nodes: {}, edges: {} };
  twins = new Map();
  links = [];
  journey = null; // how far along their edges the messages are, from 0 to 1
  hasChanged = false; // since the last paint

  constructor(place, view) {
    place.innerHTML = "<div class=stage><div class=canvas></div><div class=twins></div></div>";
    [this.place, this.stage] = [place, place.firstChild];
    [this.canvas, this.layer] = this.stage.children;
    this.nodes = new vis.DataSet();
    this.edges = new vis.DataSet();
    this.network = new vis.Network(this.canvas, { nodes: this.nodes, edges: this.edges }, OPTIONS);
    this.canvas.firstChild.removeAttribute("tabindex");
    this.network.on("beforeDrawing", (context) => this.findEdgeEnds(context));
    this.network.on("beforeDrawing", (context) => this.drawHalos(context));
    this.network.on("afterDrawing", (context) => this.drawMessages(context));
    this.resizes = new ResizeObserver(() => this.fit());
    this.resizes.observe(this.layer);
    this.listen(view);
  }

  listen(view) {
    const edgeAt = (event) => {
      const { left, top } = this.stage.getBoundingClientRect();
      const id = this.network.getEdgeAt({ x: event.clientX - left, y: event.clientY - top });
      return this.drawing.edges[id];
    };
    this.stage.addEventListener("pointermove", (event) => {
      if (event.target.closest(".twin")) return;
      const edge = edgeAt(event);
      this.stage.style.cursor = edge?.do ? "pointer" : "";
      view.pointer.pointAtEdge(edge, event);
    });
    this.stage.addEventListener("click", (event) => {
      const twin = event.target.closest(".twin");
      if (twin?.dataset.key) this.pick(twin);
      const action = !twin && edgeAt(event)?.do;
      if (action) view.act(action);
    });
  }

  emit(event) {
    this.network.body.emitter.emit(event);
  }

  pick(chosen) {
    for (const twin of this.twins.values()) {
      if (twin.dataset.key) twin.ariaPressed = twin === chosen;
    }
  }

  draw(drawing, shows, isLatest) {
    const old = this.drawing;
    this.drawing = drawing;
    this.stage.style.setProperty("--rows", drawing.rows);
    this.stage.classList.toggle("in-lines", drawing.rows > 0);
    this.emit("_blockRedraw"); // or vis-network paints, and the page lays out, after each change
    const changed = (kind) => Object.values(drawing[kind]).filter((item) => item !== old[kind][item.id]);
    const removed = (kind) => Object.keys(old[kind]).filter((id) => !drawing[kind][id]);
    this.edges.remove(removed("edges"));
    this.nodes.remove(removed("nodes"));
    changed("nodes").forEach((node) => this.drawTwin(node));
    const gone = removed("nodes").map((id) => [id, this.twins.get(id)]);
    gone.forEach(([id]) => this.twins.delete(id));
    this.nameTwins();
    if (!this.size) this.measure();
    this.nodes.update(changed("nodes").map((node) => this.placed(node)));
    this.edges.update(changed("edges").map((edge) => this.styled(edge)));
    this.hasChanged = true;
    this.emit("_allowRedraw");
    this.emit("_requestRedraw");
    if (isLatest) this.pick(this.twins.get(drawing.target));
    if (shows) this.place.dataset.shows = shows;
    gone.forEach(([, twin]) => twin.remove()); // last, as removing the focused one forces a layout
  }

  drawTwin({ id, at: [x, y, side], label, key, title, link, badge, heading, opacity, do: action }) {
    if (!this.twins.has(id)) {
      this.twins.set(id, this.layer.appendChild(document.createElement("button")));
      this.twins.get(id).append(document.createElement("span"));
    }
    const twin = this.twins.get(id);
    twin.className = `twin ${side} ${key ? "node" : heading ? "heading" : "extra"} ${opacity < 1 ? "faded" : ""}`;
    twin.style.cssText = `left:${x * 100}%;top:${y * 100}%;--c:${heading ?? "none"}`;
    if (twin.firstChild.textContent !== label) twin.firstChild.textContent = label;
    action = key ? JSON.stringify(["set", { node: key }]) : action;
    // Setting it on the focused twin would force the page to lay out.
    if (twin.tabIndex !== (action ? 0 : -1)) twin.tabIndex = action ? 0 : -1;
    for (const [name, value] of Object.entries({ key, tip: title, link, badge, do: action })) {
      if (!value) twin.removeAttribute(`data-${name}`);
      else if (twin.getAttribute(`data-${name}`) !== value) twin.setAttribute(`data-${name}`, value);
    }
  }

  // A neighbourhood may draw a node under several relations; only the first twin bears its name.
  nameTwins() {
    const named = new Set();
    for (const twin of this.twins.values()) {
      const { key } = twin.dataset;
      if (!key || named.has(key)) delete twin.dataset.node;
      else if (twin.dataset.node !== key) twin.dataset.node = key;
      named.add(key);
    }
  }

  measure() {
    const scale = parseFloat(getComputedStyle(this.layer).fontSize) / BASE_FONT;
    const paper = getComputedStyle(this.place).backgroundColor;
    this.size = { scale, paper, width: this.layer.offsetWidth / scale, height: this.layer.offsetHeight / scale };
    this.stage.style.setProperty("--wide", `${this.stage.clientWidth}px`); // container units cost a second layout
    this.network.setSize(`${this.stage.clientWidth}px`, `${this.stage.clientHeight}px`);
    this.network.moveTo({ position: { x: 0, y: 0 }, scale });
  }

  fit() {
    if (!this.layer.offsetWidth) return;
    this.measure();
    this.nodes.update(Object.values(this.drawing.nodes).map((node) => this.placed(node)));
    this.hasChanged = true;
    this.network.redraw();
  }

  placed({ id, at: [x, y], shape, color, opacity = 1, size }) {
    const { width, height, paper } = this.size;
    // Faded by mixing, because edges would show through a transparent node.
    const fade = (own) => `color-mix(in srgb, ${own} ${opacity * 100}%, ${paper})`;
    color = { background: fade(color.background), border: fade(color.border) };
    return { id, shape, color, size, x: (x - 0.5) * width, y: (y - 0.5) * height };
  }

  styled({ id, from, to, color, width, dashes, smooth, arrows }) {
    return { id, from, to, color, width, dashes, arrows, smooth: smooth && { enabled: true, ...smooth } };
  }

  light(links) {
    if (links.join() === this.links.join()) return;
    this.links = links;
    this.emit("_requestRedraw");
  }

  pointOn(edge, share) {
    return this.network.body.edges[edge.id].edgeType.getPoint(share);
  }

  // vis-network ends a line where it last drew that edge's arrowhead, but draws arrowheads after lines.
  findEdgeEnds(context) {
    if (!this.hasChanged) return;
    this.hasChanged = false;
    context.save();
    context.globalAlpha = 0;
    for (const edge of Object.values(this.network.body.edges)) {
      if (edge.connected) edge.drawArrows(context);
    }
    context.restore();
  }

  drawHalos(context) {
    // An edge's own key is its last; if one is given, its relation's other edges stay dark.
    const wanted = this.links.length > 1 ? this.links.filter((link) => /^r.*n/.test(link)) : [];
    const links = wanted.length ? wanted : this.links;
    const lit = Object.values(this.drawing.edges).filter(
      (edge) => this.network.body.edges[edge.id] && edge.link.split(" ").some((link) => links.includes(link)),
    );
    this.place.dataset.litEdges = lit.length;
    context.save();
    for (const edge of lit) {
      Object.assign(context, { strokeStyle: edge.color.color, globalAlpha: 0.3, lineWidth: edge.width + 9 });
      context.beginPath();
      for (let step = 0; step <= 16; step++) {
        const { x, y } = this.pointOn(edge, step / 16);
        context.lineTo(x, y);
      }
      context.stroke();
    }
    context.restore();
  }

  drawMessages(context) {
    if (this.journey === null) return;
    context.save();
    for (const edge of Object.values(this.drawing.edges).filter(({ lit }) => lit)) {
      const { x, y } = this.pointOn(edge, this.journey);
      // A vector is grey until its relation's matrix has turned it into a message.
      const fillStyle = this.journey > 0.55 ? edge.color.color : "#9aa3b2";
      Object.assign(context, { fillStyle, strokeStyle: "#fff", lineWidth: 2 });
      context.beginPath();
      context.arc(x, y, 7, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    }
    context.restore();
  }

  destroy() {
    this.resizes.disconnect();
    this.network.destroy();
  }
}
