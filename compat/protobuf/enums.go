package protobuf

import (
	"math"
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// enums compares two enums where the fields in use hold them. If no field does, use is empty and no record can be harmed.
func (c *comparison) enums(use finding, written, wanted enum) {
	if written == wanted || !c.firstVisit(written, wanted) {
		return
	}
	holder, used := use.written.(field)
	note := func(rule *rule, w, r protoreflect.Descriptor, number protoreflect.EnumNumber, old, updated string) {
		f := finding{in: use.in, written: w, wanted: r, old: old, new: updated, other: localName(wanted)}
		if used {
			f.holders = [2]field{holder, use.wanted.(field)}
			f.show = []sample{{field: holder, number: int64(number)}}
		}
		c.note(rule, f)
	}
	c.annotations(nil, written, wanted)
	if used && wanted.IsClosed() && !written.IsClosed() {
		note(&enumClosed, written, wanted, protoreflect.EnumNumber(c.numbersOf(wanted).undeclared), "open enum", "closed enum")
	}
	for i := range written.Values().Len() {
		w := written.Values().Get(i)
		if i < wanted.Values().Len() && wanted.Values().Get(i).Name() == w.Name() && wanted.Values().Get(i).Number() == w.Number() {
			c.annotations(nil, w, wanted.Values().Get(i))
			continue
		}
		namesake, successor := wanted.Values().ByName(w.Name()), wanted.Values().ByNumber(w.Number())
		switch {
		case namesake != nil && namesake.Number() == w.Number():
			c.annotations(nil, w, namesake)
		case namesake != nil:
			rule, number := &unusedValueMoved, w.Number()
			if !readsTheSame(written, wanted, number) {
				rule = &valueMoved
			} else if number = namesake.Number(); written.Values().ByNumber(number) != nil && !readsTheSame(written, wanted, number) {
				rule = &valueMoved // an alias took over another value's number
			}
			if !used {
				rule = &unusedValueMoved
			}
			note(rule, w, namesake, number, valueNumber(w), valueNumber(namesake))
		case successor == nil && used && wanted.IsClosed():
			note(&closedValueRemoved, w, nil, w.Number(), valueText(w), "")
		case successor == nil:
			note(&valueRemoved, w, nil, w.Number(), valueText(w), "")
		default:
			note(&valueRenamed, w, successor, w.Number(), string(w.Name()), string(successor.Name()))
		}
	}
	for i := 0; i < wanted.Values().Len() && !c.opts.Brief; i++ {
		if r := wanted.Values().Get(i); written.Values().ByNumber(r.Number()) == nil && written.Values().ByName(r.Name()) == nil {
			note(&valueAdded, nil, r, r.Number(), "", valueText(r))
		}
	}
}

// readsTheSame reports whether a number that the writer declares is read by the same name. Of aliases, that is the first.
func readsTheSame(written, wanted enum, number protoreflect.EnumNumber) bool {
	r := wanted.Values().ByNumber(number)
	return r != nil && r.Name() == written.Values().ByNumber(number).Name()
}

// enumNumbers are the ends of an enum's range, and the first number from zero up that it lacks.
type enumNumbers struct{ lowest, highest, undeclared int64 }

func (c *comparison) numbersOf(e enum) enumNumbers {
	n, ok := c.enumNumbers[e]
	if ok {
		return n
	}
	n = enumNumbers{lowest: math.MaxInt32, highest: math.MinInt32}
	for i := range e.Values().Len() {
		number := int64(e.Values().Get(i).Number())
		n.lowest, n.highest = min(n.lowest, number), max(n.highest, number)
	}
	for e.Values().ByNumber(protoreflect.EnumNumber(n.undeclared)) != nil {
		n.undeclared++
	}
	c.enumNumbers[e] = n
	return n
}

func valueNumber(v protoreflect.EnumValueDescriptor) string { return strconv.Itoa(int(v.Number())) }

func valueText(v protoreflect.EnumValueDescriptor) string {
	return string(v.Name()) + " = " + valueNumber(v)
}
