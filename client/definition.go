package client

import (
	"context"
	"fmt"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/schema"
)

// maxReferenced bounds the versions that one schema may draw in through references.
const maxReferenced = 10_000

// Definition is a schema with all that it refers to, so that it parses without the network.
// It must not be changed.
type Definition struct {
	api.Version
	// Imports holds the definition of each of References.
	Imports []*Definition
}

// Parser parses a text of the given format. The caller supplies it, so that a program
// links only the formats that it uses.
type Parser func(format schema.Type, text string, options schema.Options) (schema.Schema, error)

// Parse parses the schema and its imports, each once. It is lenient, as the registry has accepted them.
func (d *Definition) Parse(parse Parser) (schema.Schema, error) {
	return d.parse(parse, map[*Definition]schema.Schema{})
}

func (d *Definition) parse(parse Parser, done map[*Definition]schema.Schema) (schema.Schema, error) {
	if parsed, ok := done[d]; ok {
		return parsed, nil
	}
	options := schema.Options{Lenient: true}
	for i, imported := range d.Imports {
		name := d.References[i].Name
		parsed, err := imported.parse(parse, done)
		if err != nil {
			return nil, fmt.Errorf("reference %q: %w", name, err)
		}
		options.Imports = append(options.Imports, schema.Import{Name: name, Schema: parsed})
	}
	parsed, err := parse(d.Type.OrAvro(), d.Text, options)
	done[d] = parsed
	return parsed, err
}

// Resolve fetches what a version refers to, soft-deleted versions too. References resolve in the
// context of v.Subject.
func (c *Client) Resolve(ctx context.Context, v api.Version) (*Definition, error) {
	return c.newResolver().resolve(ctx, v, contextOf(v.Subject))
}

type resolver struct {
	client *Client
	// seen holds nil for a version whose own references are still being fetched.
	seen map[api.SubjectVersion]*Definition
}

func (c *Client) newResolver() *resolver {
	return &resolver{client: c, seen: map[api.SubjectVersion]*Definition{}}
}

func (r *resolver) resolve(ctx context.Context, v api.Version, scope string) (*Definition, error) {
	d := &Definition{Version: v}
	for _, ref := range v.References {
		imported, err := r.follow(ctx, api.SubjectVersion{Subject: qualify(scope, ref.Subject), Version: ref.Version})
		if err != nil {
			return nil, fmt.Errorf("reference %q: %w", ref.Name, err)
		}
		d.Imports = append(d.Imports, imported)
	}
	return d, nil
}

func (r *resolver) follow(ctx context.Context, target api.SubjectVersion) (*Definition, error) {
	switch d, seen := r.seen[target]; {
	case d != nil:
		return d, nil
	case seen:
		return nil, fmt.Errorf("version %d of %q refers to itself", target.Version, target.Subject)
	case len(r.seen) == maxReferenced:
		return nil, fmt.Errorf("more than %d versions are referenced", maxReferenced)
	}
	r.seen[target] = nil
	v, err := r.client.Version(ctx, target.Subject, target.Version, Deleted)
	if err != nil {
		return nil, err
	}
	d, err := r.resolve(ctx, v, contextOf(target.Subject))
	r.seen[target] = d
	return d, err
}

// contextOf returns the ":.name:" that a subject starts with, or "".
func contextOf(subject string) string {
	rest, qualified := strings.CutPrefix(subject, ":.")
	if !qualified {
		return ""
	}
	name, _, _ := strings.Cut(rest, ":")
	return ":." + name + ":"
}

// qualify puts a subject in the context scope, unless it names its own.
func qualify(scope, subject string) string {
	if contextOf(subject) != "" {
		return subject
	}
	return scope + subject
}
