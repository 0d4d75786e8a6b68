package client

import (
	"cmp"
	"context"
	"fmt"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client/internal/codec"
	"github.com/registryd/registryd/schema"
)

// establish binds T to the schema that the options pick, and finds or makes that schema's
// version in the registry. Nothing is registered unless T fits.
func establish[T any](ctx context.Context, c *Client, topic string, o codec.Options) (b binding[T], own *Definition, err error) {
	format, err := formatOf[T](o)
	if err != nil {
		return b, nil, err
	}
	scope := cmp.Or(contextOf(topic), o.Context)
	subjectOf := func(typeName string) string {
		if o.Strategy == nil {
			return qualify(scope, topic)
		}
		return qualify(scope, o.Strategy(topic, typeName))
	}

	switch {
	case o.Origin.Kind == codec.FromID:
		own, err = c.Definition(ctx, scope, Frame{ID: o.Origin.ID})
	case o.Origin.Kind == codec.FromLatest:
		own, err = c.latest(ctx, subjectOf(format.Name(o.Settings)))
	case o.Origin.NeedsRegistry():
		given := api.Schema{Type: format.Type(), Text: o.Origin.Text, References: o.Origin.References}
		own, err = c.Resolve(ctx, api.Version{Subject: scope, Schema: given})
	}
	if err != nil {
		return b, nil, err
	}
	if b, err = bindTo(format, own, o); err != nil {
		return b, nil, err
	}

	subject := subjectOf(b.codec.Name)
	p := publisher{client: c, scope: scope, lookupOnly: o.RequireRegistered, done: map[*codec.Source]*Definition{}}
	switch {
	case own == nil:
		own, err = p.publishSource(ctx, subject, &b.codec.Source)
		if Code(err) == api.IncompatibleSchema && b.codec.Advice != "" {
			err = fmt.Errorf("%w; %s", err, b.codec.Advice)
		}
	case o.Origin.Kind == codec.FromText:
		own, err = p.publish(ctx, subject, own)
	default:
		held := *own
		held.Subject, own = subject, &held
	}
	if err == nil && own.Type == schema.Protobuf && own.Text != b.codec.Schema.Text() {
		// Message indexes count in the print that the registry keeps, which may lay out map entries differently.
		b, err = bindTo(format, own, o)
	}
	return b, own, err
}

// bindTo binds T to a definition or, if that is nil, to the schema that needs no registry.
func bindTo[T any](format codec.Format[T], d *Definition, o codec.Options) (binding[T], error) {
	if d == nil {
		return bindOffline[T](o, false)
	}
	s, err := d.Parse(parserOf(format))
	if err != nil {
		return binding[T]{}, err
	}
	return bind(format, s, o, false)
}

func (c *Client) latest(ctx context.Context, subject string) (*Definition, error) {
	v, err := c.Version(ctx, subject, api.Latest)
	if err != nil {
		return nil, fmt.Errorf("the latest version of %q: %w", subject, notRegistered(err))
	}
	v.Subject = subject
	return c.Resolve(ctx, v)
}

func notRegistered(err error) error {
	switch Code(err) {
	case api.SubjectNotFound, api.VersionNotFound, api.SchemaNotFound:
		return fmt.Errorf("%w: %w", ErrNotRegistered, err)
	default:
		return err
	}
}

// publisher registers a schema after its imports, or only looks them all up.
type publisher struct {
	client     *Client
	scope      string
	lookupOnly bool
	done       map[*codec.Source]*Definition
}

func (p publisher) publishSource(ctx context.Context, subject string, source *codec.Source) (*Definition, error) {
	d := &Definition{Version: api.Version{Schema: api.Schema{Type: source.Schema.Type(), Text: source.Schema.Text()}}}
	for _, imported := range source.Imports {
		target, err := p.publishImport(ctx, imported)
		if err != nil {
			return nil, err
		}
		d.References = append(d.References, api.Reference{Name: imported.Name, Subject: imported.Name, Version: target.Version.Version})
		d.Imports = append(d.Imports, target)
	}
	for _, text := range source.Alternatives {
		other, lookup := *d, p
		other.Text, lookup.lookupOnly = text, true
		// Any failure leaves it to the schema's own spelling, whose error is the one to report.
		if held, err := lookup.publish(ctx, subject, &other); err == nil {
			return held, nil
		}
	}
	return p.publish(ctx, subject, d)
}

func (p publisher) publishImport(ctx context.Context, imported codec.Import) (*Definition, error) {
	if d, ok := p.done[imported.Source]; ok {
		return d, nil
	}
	d, err := p.publishSource(ctx, p.scope+imported.Name, imported.Source)
	p.done[imported.Source] = d
	return d, err
}

func (p publisher) publish(ctx context.Context, subject string, d *Definition) (*Definition, error) {
	var held api.Version
	var err error
	if p.lookupOnly {
		if held, err = p.client.Lookup(ctx, subject, d.Schema); err != nil {
			return nil, fmt.Errorf("looking the schema up under %q: %w", subject, notRegistered(err))
		}
	} else if held, err = p.client.Register(ctx, subject, api.Registration{Schema: d.Schema}); err != nil {
		return nil, fmt.Errorf("registering the schema under %q: %w", subject, err)
	}
	if held.Text == "" && d.Type == schema.Protobuf {
		// Older registries answer a registration with the ID alone, and not with the version or the print.
		if held, err = p.client.Lookup(ctx, subject, d.Schema); err != nil {
			return nil, fmt.Errorf("looking the schema up under %q: %w", subject, err)
		}
	}
	// The imports go with the references as they were sent.
	held.Subject, held.Type, held.Text, held.References = subject, d.Type, cmp.Or(held.Text, d.Text), d.References
	return &Definition{Version: held, Imports: d.Imports}, nil
}
