package protobuf

import "google.golang.org/protobuf/reflect/protoreflect"

// oneofOf returns the oneof that a field is declared in, or nil.
func oneofOf(f field) protoreflect.OneofDescriptor {
	if o := f.ContainingOneof(); o != nil && !o.IsSynthetic() {
		return o
	}
	return nil
}

// survivingOneofs returns the writer's oneofs of which the reader still has the name or a member.
func survivingOneofs(p *pair) (survivors map[protoreflect.OneofDescriptor]bool) {
	for i := range p.written.Oneofs().Len() {
		o := p.written.Oneofs().Get(i)
		survives := p.wanted.Oneofs().ByName(o.Name()) != nil
		for j := 0; j < o.Fields().Len() && !survives; j++ {
			survives = p.wanted.Fields().ByNumber(o.Fields().Get(j).Number()) != nil
		}
		if survives {
			if survivors == nil {
				survivors = map[protoreflect.OneofDescriptor]bool{}
			}
			survivors[o] = true
		}
	}
	return survivors
}

// oneofs looks for fields that a record could hold together and that now exclude each other.
func (c *comparison) oneofs(p *pair) {
	if p.written.Oneofs().Len()+p.wanted.Oneofs().Len() == 0 {
		return
	}
	written, merged := fieldsOf(c.writer, p.written), map[field]bool{}
	for i := range p.wanted.Oneofs().Len() {
		o := p.wanted.Oneofs().Get(i)
		var first field // the member whose company the others must have had
		plain := 0
		for j := range o.Fields().Len() {
			w := written.counterpart(o.Fields().Get(j))
			if w != nil && (first == nil || oneofOf(first) == nil && oneofOf(w) != nil) {
				first = w
			}
			if w != nil && oneofOf(w) == nil {
				plain++
			}
		}
		for j := range o.Fields().Len() {
			r := o.Fields().Get(j)
			if w := written.counterpart(r); w != nil && w != first && (oneofOf(w) == nil || oneofOf(w) != oneofOf(first)) {
				merged[r] = true
				name := "MULTIPLE_FIELDS_MOVED_TO_ONEOF"
				if plain < 2 {
					name = "FIELD_MOVED_TO_EXISTING_ONEOF"
				}
				c.note(&oneofMerged, finding{in: p, written: w, wanted: r, old: oneofText(w), new: oneofText(r), other: string(first.Name()),
					confluent: p.refusal(name, first, w, r), show: append(holding(first, 1), holding(w, 1)...)})
			}
		}
	}
	if c.opts.Brief {
		return
	}
	for w := range written.all {
		if r := p.wanted.Fields().ByNumber(w.Number()); r != nil && oneofText(w) != oneofText(r) && !merged[r] {
			c.note(&oneofChanged, finding{in: p, written: w, wanted: r, old: oneofText(w), new: oneofText(r)})
		}
	}
}

func oneofText(f field) string {
	if o := oneofOf(f); o != nil {
		return "oneof " + string(o.Name())
	}
	return "no oneof"
}
