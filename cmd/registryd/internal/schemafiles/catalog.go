package schemafiles

import (
	"context"
	"path"
	"slices"
	"sync"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/formats"
)

// Registry is what files are checked against.
type Registry interface {
	// Subjects lists the subjects.
	Subjects(context.Context) ([]string, error)
	// Latest lists the latest version of each subject.
	Latest(context.Context) ([]api.Version, error)
}

// catalog asks a Registry each question once, and only if the files raise it.
type catalog struct {
	subjects func() (map[string]bool, error)
	index    func() (*registryIndex, error)
}

type registryIndex struct {
	definitions definitions
	bySubject   map[definition]provider
	// usedAs lists the subjects that registered schemas refer to under a name.
	usedAs map[definition][]string
}

func newCatalog(ctx context.Context, registry Registry) *catalog {
	if registry == nil {
		registry = &Set{}
	}
	return &catalog{
		subjects: sync.OnceValues(func() (map[string]bool, error) {
			list, err := registry.Subjects(ctx)
			subjects := make(map[string]bool, len(list))
			for _, subject := range list {
				subjects[subject] = true
			}
			return subjects, err
		}),
		index: sync.OnceValues(func() (*registryIndex, error) {
			latest, err := registry.Latest(ctx)
			return indexVersions(latest), err
		}),
	}
}

func indexVersions(latest []api.Version) *registryIndex {
	index := &registryIndex{definitions: definitions{}, bySubject: map[definition]provider{}, usedAs: map[definition][]string{}}
	for _, v := range latest {
		format := v.Type.OrAvro()
		context, name := subject.Split(v.Subject)
		p := provider{subject: name, context: context, text: v.Text}
		if format != schema.Protobuf {
			// An imported text may not parse; it then defines nothing.
			links, _ := formats.Scan(format, v.Text)
			p.defines = links.Defines
		}
		index.definitions.addProvider(format, p)
		index.bySubject[definition{format, v.Subject}] = p
		for _, r := range v.References {
			key, target := definition{format, subject.In(context, r.Name)}, subject.In(context, r.Subject)
			if !slices.Contains(index.usedAs[key], target) {
				index.usedAs[key] = append(index.usedAs[key], target)
			}
		}
	}
	return index
}

// providers returns the subjects that may supply a name: the one that others already
// use for it, one named after it, or else those that define it.
func (c *catalog) providers(f *file, name string, nested bool) ([]provider, error) {
	index, err := c.index()
	if err != nil {
		return nil, err
	}
	context := f.context()
	candidates := []string{subject.In(context, name)}
	if used := index.usedAs[definition{f.format, subject.In(context, name)}]; len(used) == 1 {
		candidates = append(used[:1:1], candidates...)
	}
	defining := index.definitions.find(f, name, nested)
	if f.format != schema.Avro && len(defining) == 0 {
		candidates = append(candidates, subject.In(context, stem(path.Base(name))))
	}
	for _, subject := range candidates {
		if p, registered := index.bySubject[definition{f.format, subject}]; registered {
			p.subject = seenFrom(context, subject)
			return []provider{p}, nil
		}
	}
	return defining, nil
}
