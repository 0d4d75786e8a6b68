package schemafiles

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
)

// provider is a file or a registered subject that a reference can point at.
type provider struct {
	file    *file
	subject string
	context string
	defines []string
	text    string
}

func (f *file) provider() provider {
	return provider{file: f, context: f.context(), defines: f.links.Defines, text: f.text}
}

// definitions finds the providers of a name in a format.
type definitions map[definition][]provider

type definition struct {
	format schema.Type
	name   string
}

func (d definitions) add(f *file) {
	if !f.isCopy() {
		d.addProvider(f.format, f.provider())
	}
}

func (d definitions) addProvider(format schema.Type, p provider) {
	for _, name := range p.defines {
		d[definition{format, name}] = append(d[definition{format, name}], p)
	}
}

// find returns the providers of name that f may use: those whose top type it is or,
// if nested is set, those that define it anywhere.
func (d definitions) find(f *file, name string, nested bool) []provider {
	if len(d[definition{f.format, name}]) == 0 {
		name = f.address(name)
	}
	var found []provider
	for _, p := range d[definition{f.format, name}] {
		otherVersion := len(f.links.Defines) > 0 && p.defines[0] == f.links.Defines[0]
		if p.file != f && !otherVersion && p.context == f.context() && (nested || p.defines[0] == name) {
			found = append(found, p)
		}
	}
	return found
}

// address returns the $id that a relative $ref means in a file with an $id of its own. Other names stay as they are.
func (f *file) address(name string) string {
	if f.format != schema.JSON || len(f.links.Defines) == 0 {
		return name
	}
	address, err := url.Parse(f.links.Defines[0])
	if err == nil {
		address, err = address.Parse(name)
	}
	if err != nil {
		return name
	}
	return address.String()
}

// link works out the references of each file from an index on, and adds the files that they point at.
func (l *loader) link(from int) error {
	var problems Problems
	for i := from; i < len(l.files); i++ {
		f, find := l.files[i], l.implied
		if len(f.entry.References) > 0 {
			find = l.declared
		}
		references, err := find(f)
		if problem, ok := errors.AsType[*Problem](err); ok {
			problems = append(problems, problem)
		} else if err != nil {
			return err
		}
		f.references = references
		for _, r := range references {
			if r.target != nil {
				l.add(r.target)
			}
		}
	}
	return problems.orNil()
}

// implied returns the references that a file's text needs. A name that nothing
// supplies is left out, so that the parser reports it with its line.
func (l *loader) implied(f *file) ([]reference, error) {
	chosen := make([]*provider, len(f.links.Needs))
	supplied := map[string]bool{}
	// A type that has a schema of its own is taken from there, even if other schemas spell it out too.
	for _, nested := range []bool{false, true} {
		for i, name := range f.links.Needs {
			if chosen[i] != nil || nested && supplied[name] {
				continue
			}
			found, err := l.providers(f, name, nested)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(found, func(p provider) bool { return p.text != found[0].text }) {
				return nil, ambiguous(f, name, found)
			}
			if len(found) == 0 {
				continue
			}
			chosen[i] = &found[0]
			for _, defined := range found[0].defines {
				supplied[defined] = true
			}
		}
	}
	var references []reference
	for i, p := range chosen {
		if p == nil {
			continue
		}
		name := f.links.Needs[i]
		references = append(references, reference{api.Reference{Name: name, Subject: p.subject, Version: api.Latest}, p.file})
		if f.format == schema.Protobuf && p.file != nil && p.file.importedAs == "" {
			p.file.importedAs = name
		}
	}
	return references, nil
}

// providers looks for a name among the given files, then the files around f, then in the registry.
func (l *loader) providers(f *file, name string, nested bool) ([]provider, error) {
	if found := l.given.find(f, name, nested); len(found) > 0 {
		return found, nil
	}
	if path := l.importedPath(f, name); path != "" {
		target, err := l.read(path, f.root)
		if err != nil {
			return nil, err
		}
		return []provider{target.provider()}, nil
	}
	if f.format != schema.Protobuf {
		around, err := l.neighboursOf(f)
		if err != nil {
			return nil, err
		}
		if found := around.definitions.find(f, name, nested); len(found) > 0 {
			return found, nil
		}
	}
	return l.registry.providers(f, name, nested)
}

func ambiguous(f *file, name string, found []provider) error {
	names := make([]string, len(found))
	for i, p := range found {
		names[i] = fmt.Sprintf("subject %q", p.subject)
		if p.file != nil {
			names[i] = p.file.shown
		}
	}
	return &Problem{Path: f.shown, Message: fmt.Sprintf("%s could come from %s: say which under references in %s",
		name, strings.Join(names, " or "), ManifestName)}
}

// declared returns the references that the manifest lists for a file.
func (l *loader) declared(f *file) ([]reference, error) {
	references := make([]reference, len(f.entry.References))
	for i, r := range f.entry.References {
		target, err := l.fileOf(f, api.SubjectVersion{Subject: subject.In(f.context(), r.Subject), Version: r.Version})
		if err != nil {
			return nil, err
		}
		references[i] = reference{api.Reference{Name: r.Name, Subject: r.Subject, Version: cmp.Or(r.Version, api.Latest)}, target}
	}
	return references, nil
}

// fileOf returns the file that holds a subject, or the copy of one of its versions, or nil.
func (l *loader) fileOf(f *file, wanted api.SubjectVersion) (*file, error) {
	for m := f.entry.manifest; m != nil; m = m.outer {
		if path, listed := m.paths[wanted]; listed {
			return l.read(path, f.root)
		}
	}
	if wanted.Version > 0 {
		return nil, nil
	}
	if path := l.importedPath(f, wanted.Subject); path != "" && f.format == schema.Protobuf {
		target, err := l.read(path, f.root)
		if err != nil || len(target.entry.subjects()) > 0 {
			return nil, err
		}
		target.importedAs = wanted.Subject
		return target, nil
	}
	around, err := l.neighboursOf(f)
	if err != nil {
		return nil, err
	}
	for _, target := range around.byStem[wanted.Subject] {
		if target.format == f.format && len(target.entry.subjects()) == 0 {
			return target, nil
		}
	}
	return nil, nil
}
