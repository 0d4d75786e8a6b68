package client

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/registryd/registryd/client/internal/avrocodec"
	"github.com/registryd/registryd/client/internal/codec"
	"github.com/registryd/registryd/schema"
)

// binding is a Go type tied to its schema, with the upgrades from its earlier types.
type binding[T any] struct {
	language codec.Language
	codec    *codec.Codec[T]
	limits   Limits
	upgrades []upgrade[T]
}

func formatOf[T any](o codec.Options) (codec.Format[T], error) {
	if o.Format == nil {
		return avrocodec.Format[T]{}, nil
	}
	format, ok := o.Format.(codec.Format[T])
	if !ok {
		return nil, fmt.Errorf("the option For names another type than %v", reflect.TypeFor[T]())
	}
	return format, nil
}

func parserOf(language codec.Language) Parser {
	return func(format schema.Type, text string, options schema.Options) (schema.Schema, error) {
		if format != language.Type() {
			return nil, fmt.Errorf("%w: its format is %s, not %s", ErrWrongType, format, language.Type())
		}
		return language.Parse(text, options)
	}
}

// bindOffline binds T to its own schema or to one given as text.
func bindOffline[T any](o codec.Options, readOnly bool) (binding[T], error) {
	if o.Origin.NeedsRegistry() {
		return binding[T]{}, errors.New("only NewSerde can take a schema or its references from the registry")
	}
	format, err := formatOf[T](o)
	if err != nil {
		return binding[T]{}, err
	}
	if o.Origin.Kind == codec.FromGoType {
		return bind(format, nil, o, readOnly)
	}
	s, err := format.Parse(o.Origin.Text, schema.Options{})
	if err != nil {
		return binding[T]{}, fmt.Errorf("the schema given for %v: %w", reflect.TypeFor[T](), err)
	}
	return bind(format, s, o, readOnly)
}

func bind[T any](format codec.Format[T], s schema.Schema, o codec.Options, readOnly bool) (binding[T], error) {
	c, err := format.Bind(s, o.Settings, readOnly)
	if err != nil {
		return binding[T]{}, err
	}
	b := binding[T]{language: format, codec: c, limits: o.Limits}
	for _, option := range o.Upgrades {
		newUpgrade, ok := option.(upgradeMaker[T])
		if !ok {
			return binding[T]{}, fmt.Errorf("an upgrade function does not return %v", reflect.TypeFor[T]())
		}
		u, err := newUpgrade(c, o)
		if err != nil {
			return binding[T]{}, fmt.Errorf("upgrade: %w", err)
		}
		b.upgrades = append(b.upgrades, u)
	}
	return b, nil
}

// prepare picks how to read a schema's records. A type that reads them as they are comes before
// one that needs them converted, and among equals T comes before its upgrades.
func (b *binding[T]) prepare(d *Definition) (*codec.Reader[T], error) {
	own, err := b.ownReader(d)
	readable := err == nil && !own.Unreadable
	if readable && !own.Converts {
		return own, nil
	}
	for _, u := range b.upgrades {
		upgraded, exact := u(d)
		if exact {
			return upgraded, nil
		}
		if upgraded != nil && !readable {
			own, err, readable = upgraded, nil, true
		}
	}
	return own, err
}

func (b *binding[T]) ownReader(d *Definition) (*codec.Reader[T], error) {
	writer, err := d.Parse(parserOf(b.language))
	if err != nil {
		return nil, err
	}
	return b.codec.Reader(writer)
}
