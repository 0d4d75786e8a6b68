package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/cmd/registryd/internal/schemafiles"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/formats"
)

// targetFlags are the flags of the commands that write records under a schema.
type targetFlags struct {
	Subject string `help:"The subject that holds the schema file, if it is not the file's name."`
	Root    string `placeholder:"DIR" help:"Where the schema file's import paths start."`
	registryFlags
}

// target is the schema that records are written under.
type target struct {
	schema.Schema
	// name is how messages call it, and path that of its file, if it is read from one.
	name, path string
	// version is zero for a file that was not looked up.
	version api.Version
}

var versioned = regexp.MustCompile(`^(.+)@(latest|[0-9]+)$`)

// find reads a schema given as FILE, SUBJECT or SUBJECT@VERSION. With needID, a file must be registered.
func (f targetFlags) find(ctx context.Context, given string, needID bool) (target, error) {
	name, number := given, versionNumber(api.Latest)
	info, err := os.Stat(given)
	isFile := schemafiles.TypeOf(given) != "" || err == nil && !info.IsDir()
	if parts := versioned.FindStringSubmatch(given); parts != nil {
		if err := number.UnmarshalText([]byte(parts[2])); err != nil {
			return target{}, err
		}
		name, isFile = parts[1], false
	}
	if isFile && !needID {
		parsed, err := schemafiles.ParseFile(ctx, given, schemafiles.Options{Root: f.Root, Format: schema.Avro})
		return target{Schema: parsed.Schema, name: parsed.Path, path: parsed.Path}, err
	}
	registry, err := f.connect()
	if err != nil {
		return target{}, err
	}
	var v api.Version
	if isFile {
		v, err = f.lookUp(ctx, registry, given)
	} else if v, err = registry.Version(ctx, name, int(number)); err != nil {
		err = fmt.Errorf("%s names no file, so it is taken for a subject: %w", given, err)
	}
	if err != nil {
		return target{}, err
	}
	definition, err := registry.Resolve(ctx, v)
	if err != nil {
		return target{}, err
	}
	parsed, err := definition.Parse(formats.Parse)
	return target{Schema: parsed, name: fmt.Sprintf("version %d of %s (ID %d)", v.Version, v.Subject, v.ID), version: v}, err
}

// lookUp finds the version that holds a file, after those that hold the files it refers to.
func (f targetFlags) lookUp(ctx context.Context, registry *client.Client, path string) (api.Version, error) {
	info, err := os.Stat(path)
	if err != nil {
		return api.Version{}, err
	}
	set, err := schemafiles.Load(ctx, []string{path}, schemafiles.Options{Root: f.Root, Subject: f.Subject, Registry: schemafiles.Remote{Client: registry}})
	if err != nil {
		return api.Version{}, err
	}
	found := map[string]int{}
	for _, item := range set.Items() {
		if item.CopyOf > 0 {
			continue
		}
		for i, ref := range item.References {
			if number, ok := found[subject.In(subject.Context(item.Subject), ref.Subject)]; ok && ref.Version == api.Latest {
				item.References[i].Version = number
			}
		}
		v, err := registry.Lookup(ctx, item.Subject, item.Schema)
		if slices.Contains([]api.Code{api.SubjectNotFound, api.SchemaNotFound}, client.Code(err)) {
			return v, fmt.Errorf("%s is not a version of the subject %q, and framed records need its ID: "+
				"register it with `registryd push`, or name its subject with --subject", item.Path, item.Subject)
		}
		if err != nil {
			return v, fmt.Errorf("%s: %w", item.Path, err)
		}
		if own, err := os.Stat(item.Path); err == nil && os.SameFile(own, info) {
			return v, nil
		}
		found[subject.Canonical(item.Subject)] = v.Version
	}
	return api.Version{}, errors.New(path + " has no subject of its own: name the schema as SUBJECT@VERSION")
}

// writerOf returns the schema that a frame names in the context of a subject.
func writerOf(ctx context.Context, registry *client.Client, scope string, frame client.Frame) (schema.Schema, error) {
	definition, err := registry.Definition(ctx, scope, frame)
	if err != nil {
		return nil, err
	}
	return definition.Parse(formats.Parse)
}
