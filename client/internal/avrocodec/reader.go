package avrocodec

import (
	"fmt"
	"slices"

	"github.com/registryd/registryd/client/internal/codec"
	compat "github.com/registryd/registryd/compat/avro"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

func (c *typeCodec[T]) reader(parsed schema.Schema) (*codec.Reader[T], error) {
	writer := parsed.(*avro.Schema)
	if writer.Root.Kind == avro.Union && c.schema.Root.Kind.Named() {
		return c.branchReader(writer)
	}
	return c.typeReader(writer, writer.Root)
}

// typeReader reads top, which is the writer's top type or the branch of it that options name.
func (c *typeCodec[T]) typeReader(writer *avro.Schema, top *avro.Node, options ...compat.Option) (*codec.Reader[T], error) {
	fit := c.match(top)
	if fit == otherType {
		return nil, c.wrongType(top)
	}
	options = append(options, compat.WithLimits(c.settings.Limits))
	if c.derived {
		options = append(options, compat.DerivedReader())
	}
	converter, err := compat.NewConverter(writer, c.schema, options...)
	if err != nil {
		return nil, codec.Incompatible(err)
	}
	r := &codec.Reader[T]{
		Decode: c.plain.decoder(converter), Convert: converter.Convert,
		Converts: !converter.Unchanged(), Foreign: fit == sameShortName,
	}
	if c.generated {
		if r.Decode, err = c.generatedDecoder(top, converter, r.Decode); err != nil {
			return nil, err
		}
	}
	if isRaw(c.schema) {
		r.Convert = withoutLength(r.Convert)
	}
	if isRaw(writer) {
		r.Open = func(_, payload []byte) ([]byte, error) { return withLength(payload), nil }
	}
	return r, nil
}

// branchReader reads T's branch of a top-level union, which is how some topics hold several types.
func (c *typeCodec[T]) branchReader(writer *avro.Schema) (*codec.Reader[T], error) {
	branches := writer.Root.Branches
	own, best := 0, otherType
	for i, branch := range branches {
		if fit := c.match(branch); fit > best {
			own, best = i, fit
		}
	}
	if best == otherType {
		return nil, c.wrongType(writer.Root)
	}
	refusals := make([]error, len(branches))
	for i := range branches {
		refusals[i] = c.wrongType(branches[i])
	}
	r, err := c.typeReader(writer, branches[own], compat.FromBranch(own))
	if refusals[own] = err; err != nil {
		r = &codec.Reader[T]{Unreadable: true, Foreign: best == sameShortName}
	}
	r.Open = func(_, payload []byte) ([]byte, error) {
		in := wire.Reader{Buf: payload}
		i := in.Index(len(branches))
		if in.Err() != nil {
			return nil, in.Err()
		}
		return payload[in.Pos:], refusals[i]
	}
	return r, nil
}

// likeness says how surely a writer's type is T's.
type likeness int

const (
	otherType likeness = iota
	sameShortName
	sameType
)

// match compares names. Avro's rules alone would read one record as any other whose fields have defaults.
func (c *typeCodec[T]) match(writer *avro.Node) likeness {
	root := c.schema.Root
	if !writer.Kind.Named() && !root.Kind.Named() {
		return sameType
	}
	best := otherType
	for _, own := range append([]*avro.Node{root}, root.Branches...) {
		switch {
		case !own.Kind.Named() || !writer.Kind.Named():
		case own.Name == writer.Name || slices.Contains(own.Aliases, writer.Name):
			return sameType
		case own.ShortName() == writer.ShortName() && !c.named:
			best = sameShortName
		}
	}
	return best
}

func (c *typeCodec[T]) wrongType(writer *avro.Node) error {
	err := fmt.Errorf("%w: it is %v, not %v", codec.ErrWrongType, writer, c.schema.Root)
	if c.derived && writer.Kind.Named() {
		return fmt.Errorf("%w; if that is this type, use the option WithName(%q) or an AvroName method", err, writer.Name)
	}
	return err
}
