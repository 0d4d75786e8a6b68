package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/registryd/registryd/schema"
)

// Dispatcher reads a topic that holds several types. Its decoders are also the allow-list:
// a record of any other type fails with [ErrWrongType].
type Dispatcher struct {
	routes []routeInfo
	byID   table[[]dispatch]
}

// Route is one type of a [Dispatcher]. Every [*Decoder] and [*Serde] is one, in any format.
type Route interface{ route() routeInfo }

type routeInfo struct {
	client      *Client
	scope       string
	format      schema.Type
	name        string
	byShortName bool
	prepare     func(*Definition) (dispatch, error)
}

// dispatch decodes a record into a new value. If the record is of another type, taken is false.
type dispatch func(index, payload []byte) (v any, taken bool, err error)

func (d *Decoder[T]) route() routeInfo {
	prepare := func(writer *Definition) (dispatch, error) {
		r, err := d.prepare(writer)
		if err != nil {
			return nil, err
		}
		if r.Foreign && !d.codec.ByShortName {
			return nil, ErrWrongType // An allow-list goes by full names.
		}
		return func(index, payload []byte) (any, bool, error) {
			payload, err := d.admit(r, index, payload)
			if err != nil {
				return nil, !errors.Is(err, ErrWrongType), err
			}
			v := new(T)
			if err := r.Decode(payload, v); err != nil {
				return nil, true, err
			}
			return v, true, nil
		}, nil
	}
	return routeInfo{d.readers.client, d.readers.scope, d.language.Type(), d.codec.Name, d.codec.ByShortName, prepare}
}

// NewDispatcher returns a dispatcher to the given types, which must share a client and a context.
func NewDispatcher(routes ...Route) (*Dispatcher, error) {
	if len(routes) == 0 {
		return nil, errors.New("a dispatcher needs at least one type")
	}
	d := &Dispatcher{}
	first := routes[0].route()
	var loose []routeInfo
	for _, route := range routes {
		r := route.route()
		if r.client != first.client || r.scope != first.scope {
			return nil, fmt.Errorf("%s and %s use different clients or contexts", first.name, r.name)
		}
		if slices.ContainsFunc(slices.Concat(d.routes, loose), func(o routeInfo) bool { return o.name == r.name && o.format == r.format }) {
			return nil, fmt.Errorf("two types are named %q", r.name)
		}
		if r.byShortName {
			loose = append(loose, r)
		} else {
			d.routes = append(d.routes, r)
		}
	}
	// A type that matches in any namespace comes after those that name theirs.
	d.routes = append(d.routes, loose...)
	d.byID.client, d.byID.scope, d.byID.prepare = first.client, first.scope, d.prepare
	return d, nil
}

// prepare returns the types that a schema may hold.
func (d *Dispatcher) prepare(writer *Definition) ([]dispatch, error) {
	var candidates []dispatch
	for _, r := range d.routes {
		candidate, err := r.prepare(writer)
		switch {
		case err == nil:
			candidates = append(candidates, candidate)
		case !errors.Is(err, ErrWrongType):
			candidates = append(candidates, func(_, _ []byte) (any, bool, error) { return nil, true, err })
		}
	}
	if len(candidates) == 0 {
		return nil, d.notAllowed()
	}
	return candidates, nil
}

// Decode reads a framed record into a new value of its type, and returns a pointer to that for a type switch.
func (d *Dispatcher) Decode(ctx context.Context, record []byte) (any, error) {
	return d.DecodeWithHeader(ctx, nil, record)
}

// DecodeWithHeader is Decode for a record whose frame is in header, unless that is nil.
func (d *Dispatcher) DecodeWithHeader(ctx context.Context, header, record []byte) (any, error) {
	candidates, index, payload, err := d.byID.open(ctx, header, record)
	if err != nil {
		return nil, err
	}
	for _, candidate := range candidates {
		if v, taken, err := candidate(index, payload); taken {
			return v, err
		}
	}
	return nil, d.notAllowed()
}

func (d *Dispatcher) notAllowed() error {
	names := make([]string, len(d.routes))
	for i, r := range d.routes {
		names[i] = r.name
	}
	return fmt.Errorf("%w: it is none of %s", ErrWrongType, strings.Join(names, ", "))
}
