package client

import (
	"fmt"
	"maps"

	"github.com/registryd/registryd/client/internal/codec"
)

// upgrade returns the way to read a schema's records through an earlier Go type, or nil if there
// is none. exact says that they need no conversion to that type.
type upgrade[T any] func(*Definition) (r *codec.Reader[T], exact bool)

type upgradeMaker[T any] func(current *codec.Codec[T], o codec.Options) (upgrade[T], error)

// WithUpgrade reads some records as an Old and passes them through convert: those that Old reads
// as they are while T does not, and those that only Old can read.
//
// options describe Old, as they would for its own decoder: it is Avro unless they hold protoserde.For
// or jsonserde.For. Unless it is given a name, a derived Old takes that of T, so it can be called OrderV1.
func WithUpgrade[Old, T any](convert func(*Old) (*T, error), options ...SerdeOption) SerdeOption {
	maker := upgradeMaker[T](func(current *codec.Codec[T], o codec.Options) (upgrade[T], error) {
		inherit := func(old *codec.Options) {
			old.DefaultName, old.Limits, old.Custom = current.Name, o.Limits, maps.Clone(o.Custom)
			old.DefaultNameIsFull = !current.ByShortName
		}
		old, err := bindOffline[Old](serdeOptions(append([]SerdeOption{inherit}, options...)), true)
		if err != nil {
			return nil, err
		}
		return func(d *Definition) (*codec.Reader[T], bool) {
			r, err := old.prepare(d)
			if err != nil || r.Unreadable {
				return nil, false
			}
			return upgradeReader(r, convert, current), !r.Converts
		}, nil
	})
	return func(o *codec.Options) { o.Upgrades = append(o.Upgrades, maker) }
}

func upgradeReader[Old, T any](r *codec.Reader[Old], convert func(*Old) (*T, error), current *codec.Codec[T]) *codec.Reader[T] {
	read := func(payload []byte) (*T, error) {
		var old Old
		if err := r.Decode(payload, &old); err != nil {
			return nil, err
		}
		v, err := convert(&old)
		switch {
		case err != nil:
			return nil, fmt.Errorf("upgrading a %T: %w", &old, err)
		case v == nil:
			return nil, fmt.Errorf("upgrading a %T: the function returned nil", &old)
		}
		return v, nil
	}
	return &codec.Reader[T]{
		Open:     r.Open,
		Converts: true,
		Foreign:  r.Foreign,
		Decode: func(payload []byte, target *T) error {
			v, err := read(payload)
			if err == nil {
				*target = *v
			}
			return err
		},
		Convert: func(dst, payload []byte) ([]byte, error) {
			v, err := read(payload)
			if err != nil {
				return nil, err
			}
			return current.Append(dst, v)
		},
	}
}
