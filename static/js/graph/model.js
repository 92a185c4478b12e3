// Turns the API's snapshots into nodes and links. A node keeps its identity, and so its place, from one to the next.

export const beliefKey = (id) => `belief-${id}`;
export const entityKey = (id) => `entity-${id}`;

export const relationName = (kind) => kind.replace("_", " ");

export class Model {
  byKey = new Map();
  nodes = [];
  /** A belief's mentions of entities, then the edges between beliefs. */
  links = [];

  /** Returns the nodes that are new. */
  absorb(snapshot) {
    const earlier = this.byKey;
    const node = (key, fields) => [key, Object.assign(earlier.get(key) ?? { key }, fields, { links: [] })];
    this.byKey = new Map([
      ...snapshot.entities.map((entity) => node(entityKey(entity.id), { ...entity, kind: "entity", text: entity.name })),
      ...snapshot.beliefs.map((belief) => node(beliefKey(belief.id), belief)),
    ]);
    this.nodes = [...this.byKey.values()];
    const mentions = snapshot.mentions.map((mention) => ({
      key: `mention-${mention.belief_id}-${mention.entity_id}`,
      kind: "mention",
      source: this.byKey.get(beliefKey(mention.belief_id)),
      target: this.byKey.get(entityKey(mention.entity_id)),
    }));
    const edges = snapshot.edges.map((edge) => ({
      ...edge,
      key: `edge-${edge.id}`,
      source: this.byKey.get(beliefKey(edge.source_id)),
      target: this.byKey.get(beliefKey(edge.target_id)),
    }));
    this.links = [...mentions, ...fanOut(edges)].filter((link) => link.source && link.target);
    for (const link of this.links) for (const end of [link.source, link.target]) end.links.push(link);
    return this.nodes.filter((each) => !earlier.has(each.key));
  }
}

export const otherEnd = (link, node) => (link.source === node ? link.target : link.source);

export const neighbours = (node) => node.links.map((link) => otherEnd(link, node));

/** Edges between the same two beliefs each get a bend of their own, so that neither hides the other. */
function fanOut(edges) {
  const pair = (edge) => [edge.source_id, edge.target_id].sort().join();
  for (const parallel of d3.group(edges, pair).values()) {
    parallel.forEach((edge, index) => {
      edge.bend = (index - (parallel.length - 1) / 2) * (edge.source_id < edge.target_id ? 1 : -1);
    });
  }
  return edges;
}
