package jsonschema

// vertex is a node in the graph of subschemas.
type vertex struct {
	// own hashes the keywords that hold no subschema.
	own   uint64
	edges []edge
	// written hashes the subschema as it is written, with each $ref as its text.
	written uint64
	// order and low are the numbers of Tarjan's algorithm, and settled says that the digest is set.
	order, low int
	settled    bool
}

type edge struct {
	label     uint64
	to        int
	reference bool
}

// note counts a validation keyword and adds it to the hash. A sum ignores the order of keywords.
func (u *unit) note(keyword string, value uint64) {
	u.node.keywords++
	u.own += mix(hashString(keyword), value)
}

// digester gives the nodes of each strongly connected component a hash of everything that they reach.
type digester struct {
	units   []*unit
	stack   []*unit
	visited int
}

func setDigests(units []*unit) {
	d := digester{units: units}
	d.visit(units[0])
}

func (d *digester) visit(u *unit) {
	d.visited++
	u.order, u.low = d.visited, d.visited
	start := len(d.stack)
	d.stack = append(d.stack, u)
	for _, e := range u.edges {
		next := d.units[e.to]
		if next.order == 0 {
			d.visit(next)
		}
		if !next.settled {
			u.low = min(u.low, next.low)
		}
	}
	if u.low == u.order {
		d.settle(d.stack[start:])
		d.stack = d.stack[:start]
	}
}

func (d *digester) settle(component []*unit) {
	var reached uint64
	for _, u := range component {
		for _, e := range u.edges {
			next := d.units[e.to]
			target := next.node.Digest
			if !next.settled {
				target = d.written(next)
			}
			reached += mix(mix(d.written(u), e.label), target)
		}
	}
	for _, u := range component {
		u.node.Digest, u.settled = mix(d.written(u), reached), true
	}
}

func (d *digester) written(u *unit) uint64 {
	if u.written == 0 {
		sum := u.own
		for _, e := range u.edges {
			if !e.reference {
				sum += mix(e.label, d.written(d.units[e.to]))
			}
		}
		u.written = mix(sum, 0)
	}
	return u.written
}
