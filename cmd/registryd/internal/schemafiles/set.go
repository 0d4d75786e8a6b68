package schemafiles

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/formats"
)

// Set is schema files with their subjects and references, each after those that it refers to.
// As a Registry, it stands for one that holds just these files.
type Set struct {
	files  []*file
	loader *loader
}

// Item is a file as it goes to one subject.
type Item struct {
	api.BatchItem
	// Path names the file in messages.
	Path string
	// CopyOf is the version that the file mirrors, or 0. Such an item is not to be registered.
	CopyOf int
	// Warnings are about the choice of subject.
	Warnings []string
}

// Empty reports whether there are no files.
func (s *Set) Empty() bool { return len(s.files) == 0 }

// Items returns what the files ask of a registry.
func (s *Set) Items() []Item {
	var items []Item
	for _, f := range s.files {
		for _, name := range f.subjects {
			context := subject.Context(name)
			item := Item{Path: f.shown, CopyOf: f.entry.Version, Warnings: s.loader.warnings(f)}
			item.Subject = name
			item.Schema = api.Schema{Type: f.format, Text: f.text, Metadata: (*api.Metadata)(f.entry.Metadata), RuleSet: f.entry.RuleSet.toAPI()}
			for _, r := range f.references {
				if r.Subject == "" {
					r.Subject = seenFrom(context, r.target.subjects[0])
				}
				item.References = append(item.References, r.Reference)
			}
			items = append(items, item)
		}
	}
	return items
}

// OfflineItems is Items for a registry that does not have the pinned versions:
// each copy gets a subject of its own, and the references follow it.
func (s *Set) OfflineItems() ([]Item, error) {
	if err := needCopies(s.files); err != nil {
		return nil, err
	}
	pinned := func(subject string, version int) string { return fmt.Sprintf("%s (version %d)", subject, version) }
	items := s.Items()
	for i, item := range items {
		if item.CopyOf > 0 {
			items[i].Subject = pinned(item.Subject, item.CopyOf)
		}
		for j, r := range item.References {
			if r.Version != api.Latest {
				item.References[j] = api.Reference{Name: r.Name, Subject: pinned(r.Subject, r.Version), Version: api.Latest}
			}
		}
	}
	return items, nil
}

func needCopies(files []*file) error {
	var problems Problems
	for _, f := range files {
		for _, r := range f.references {
			if r.Version != api.Latest && r.target == nil {
				problems = append(problems, &Problem{Path: f.shown, Message: fmt.Sprintf(
					"%s is pinned to version %d of %q, and without a registry that needs a copy of the version: `registryd pull` writes one",
					r.Name, r.Version, r.Subject)})
			}
		}
	}
	return problems.orNil()
}

// Adopt gives a subject to the file that has the same name as path, unless some file has that subject.
func (s *Set) Adopt(name, path string) {
	name = subject.Canonical(name)
	if slices.ContainsFunc(s.files, func(f *file) bool { return slices.Contains(f.subjects, name) }) {
		return
	}
	if i := slices.IndexFunc(s.files, func(f *file) bool { return filepath.Base(f.path) == filepath.Base(path) }); i >= 0 {
		s.files[i].subjects = append(s.files[i].subjects, name)
	}
}

// NewTo returns the files that have no subject in an older set.
func (s *Set) NewTo(old *Set) []Placement {
	known := map[string]bool{}
	for _, f := range old.files {
		for _, name := range f.subjects {
			known[name] = true
		}
	}
	var added []Placement
	for _, f := range s.files {
		if !f.isCopy() && !slices.ContainsFunc(f.subjects, func(name string) bool { return known[name] }) {
			added = append(added, Placement{Path: f.path, Root: f.root, Subjects: f.subjects})
		}
	}
	return added
}

// Subjects lists the files' subjects.
func (s *Set) Subjects(context.Context) ([]string, error) {
	var subjects []string
	for _, f := range s.files {
		subjects = append(subjects, f.subjects...)
	}
	return subjects, nil
}

// Latest lists the files as versions.
func (s *Set) Latest(context.Context) ([]api.Version, error) {
	var latest []api.Version
	for _, item := range s.Items() {
		if item.CopyOf == 0 {
			latest = append(latest, api.Version{Subject: item.Subject, Schema: item.Schema})
		}
	}
	return latest, nil
}

// Parsed is a schema file with everything that it refers to resolved.
type Parsed struct {
	schema.Schema
	// Path names the file in messages.
	Path string
}

// Parse parses the files and folders at paths without a registry, each with the files around it that it refers to.
func Parse(ctx context.Context, paths []string, options Options) ([]Parsed, error) {
	l, err := newLoader(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := l.addPaths(paths); err != nil {
		return nil, err
	}
	given := l.files
	if err := l.link(0); err != nil {
		return nil, err
	}
	ordered, err := inOrder(l.files)
	if err != nil {
		return nil, err
	}
	if err := needCopies(ordered); err != nil {
		return nil, err
	}
	schemas := map[*file]schema.Schema{}
	for _, f := range ordered {
		var imports []schema.Import
		for _, r := range f.references {
			if r.target != nil {
				imports = append(imports, schema.Import{Name: r.Name, Schema: schemas[r.target]})
			}
		}
		if schemas[f], err = formats.Parse(f.format, f.text, schema.Options{Imports: imports}); err != nil {
			return nil, Problems{problemIn(f.shown, err)}
		}
	}
	parsed := make([]Parsed, len(given))
	for i, f := range given {
		parsed[i] = Parsed{schemas[f], f.shown}
	}
	return parsed, nil
}

// ParseFile is Parse for a path that must be one file.
func ParseFile(ctx context.Context, path string, options Options) (Parsed, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return Parsed{}, Problems{{Path: path, Message: "this is a folder, and a schema file is needed"}}
	}
	parsed, err := Parse(ctx, []string{path}, options)
	if err != nil {
		return Parsed{}, err
	}
	return parsed[0], nil
}
