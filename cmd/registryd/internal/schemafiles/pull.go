package schemafiles

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
)

// copiesFolder holds the pinned versions. It is hidden, so they are read only where a reference needs them.
const copiesFolder = ".pinned"

// Folder is the content of a folder of schemas, by slash-separated path.
type Folder map[string][]byte

// layout decides where pulled versions go and what the manifest must say about them.
type layout struct {
	registry *client.Client
	folder   Folder
	entries  map[string]entry
	names    fileNames
	// latest is each pulled subject's version, and copied the older ones that have a file.
	latest map[string]int
	copied map[api.SubjectVersion]bool
}

// Pull returns a folder in which Load finds the latest version of each subject, and how many
// subjects there are. Other versions that those refer to become copies.
func Pull(ctx context.Context, from Remote) (Folder, int, error) {
	latest, err := from.Latest(ctx)
	if err != nil {
		return nil, 0, err
	}
	l := &layout{
		registry: from.Client, folder: Folder{}, entries: map[string]entry{}, names: fileNames{},
		latest: map[string]int{}, copied: map[api.SubjectVersion]bool{},
	}
	if err := l.placeLatest(ctx, latest); err != nil {
		return nil, 0, err
	}
	if err := l.dropImpliedReferences(ctx); err != nil {
		return nil, 0, err
	}
	return l.folder, len(latest), l.writeManifest()
}

func (l *layout) placeLatest(ctx context.Context, latest []api.Version) error {
	importedAs := map[string]string{}
	for _, v := range latest {
		l.latest[v.Subject] = v.Version
		context := subject.Context(v.Subject)
		for _, r := range v.References {
			importedAs[subject.In(context, r.Subject)] = r.Name
		}
	}
	for _, v := range latest {
		stored := api.StoredVersion{Version: v}
		context, name := subject.Split(v.Subject)
		if v.Type == schema.Protobuf {
			var err error
			if stored, err = l.fetch(ctx, v.Subject, v.Version); err != nil {
				return err
			}
			// Under its import path, protoc finds the file too.
			if TypeOf(importedAs[v.Subject]) == schema.Protobuf {
				name = importedAs[v.Subject]
			}
		}
		if err := l.place(ctx, l.names.claim("", context, name, v.Type.OrAvro()), stored, 0); err != nil {
			return err
		}
	}
	return nil
}

// fetch returns a version, with its source only if that still names it. The source of a
// schema that was normalized on request would count as a new version.
func (l *layout) fetch(ctx context.Context, name string, version int) (api.StoredVersion, error) {
	v, err := l.registry.StoredVersion(ctx, name, version, client.Deleted)
	if err != nil || v.Source == "" {
		return v, err
	}
	source := v.Schema
	source.Text = v.Source
	answer, err := l.registry.Check(ctx, api.Batch{Schemas: []api.BatchItem{{Subject: name, Schema: source}}})
	if !slices.ContainsFunc(answer.Results, func(r api.Result) bool { return r.Outcome == api.Unchanged }) {
		v.Source = ""
	}
	return v, err
}

// place adds a version at a path, as a copy if copyOf is not 0, and the copies that it needs.
func (l *layout) place(ctx context.Context, path string, v api.StoredVersion, copyOf int) error {
	e := entry{Version: copyOf, Metadata: (*metadata)(v.Metadata), RuleSet: ruleSetOf(v.RuleSet)}
	// A .proto file's default subject depends on what imports it, so it is always spelled out.
	if copyOf > 0 || v.Type == schema.Protobuf || stem(path) != v.Subject {
		e.Subject = v.Subject
	}
	context := subject.Context(v.Subject)
	for _, r := range v.References {
		target := api.SubjectVersion{Subject: subject.In(context, r.Subject), Version: r.Version}
		if copyOf == 0 && l.latest[target.Subject] == r.Version {
			r.Version = 0
		} else if err := l.copy(ctx, target); err != nil {
			return err
		}
		e.References = append(e.References, entryReference(r))
	}
	l.folder[path], l.entries[path] = []byte(Readable(v)), e
	return nil
}

func (l *layout) copy(ctx context.Context, target api.SubjectVersion) error {
	if l.copied[target] {
		return nil
	}
	l.copied[target] = true
	v, err := l.fetch(ctx, target.Subject, target.Version)
	if err != nil {
		return err
	}
	context, name := subject.Split(target.Subject)
	return l.place(ctx, l.names.claim(copiesFolder, context, name+".v"+strconv.Itoa(target.Version), v.Type.OrAvro()), v, target.Version)
}

// dropImpliedReferences leaves out the references that Load works out by itself, so
// that an import can be added to a pulled file without an edit of the manifest.
func (l *layout) dropImpliedReferences(ctx context.Context) error {
	if !slices.ContainsFunc(slices.Collect(maps.Values(l.entries)), func(e entry) bool { return len(e.References) > 0 }) {
		return nil
	}
	dir, err := os.MkdirTemp("", "registryd-pull-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := l.writeManifest(); err != nil {
		return err
	}
	if _, err := l.folder.Write(dir, false); err != nil {
		return err
	}
	trial, err := newLoader(ctx, Options{})
	if err != nil {
		return err
	}
	// A text that no longer scans is still pulled, and its references stay listed.
	_ = trial.addPaths([]string{dir})
	for _, f := range trial.files {
		implied, err := trial.implied(f)
		same := err == nil && slices.EqualFunc(implied, f.entry.References, func(found reference, listed entryReference) bool {
			subject := append(found.target.subjects, stem(found.target.path))[0]
			return listed == entryReference{Name: found.Name, Subject: seenFrom(f.context(), subject)}
		})
		if path := filepath.ToSlash(strings.TrimPrefix(f.path, dir))[1:]; same {
			e := l.entries[path]
			e.References = nil
			l.entries[path] = e
		}
	}
	return nil
}

func (l *layout) writeManifest() error {
	m := manifest{Files: maps.Clone(l.entries)}
	maps.DeleteFunc(m.Files, func(_ string, e entry) bool {
		return e.Subject == "" && e.References == nil && e.Metadata == nil && e.RuleSet == nil
	})
	text := bytes.NewBufferString("# Subjects, references and metadata that the schema files do not imply.\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(m), encoder.Close())
	l.folder[ManifestName] = text.Bytes()
	return err
}

// Readable returns a version's text as people would write it: indented, or as submitted.
func Readable(v api.StoredVersion) string {
	if v.Source != "" {
		return v.Source
	}
	var indented bytes.Buffer
	if v.Type == schema.Protobuf || json.Indent(&indented, []byte(v.Text), "", "  ") != nil {
		return v.Text
	}
	return indented.String() + "\n"
}

// Write puts the files into dir, and returns how many were new or different. Without
// overwrite, it writes nothing if that would replace other content.
func (f Folder) Write(dir string, overwrite bool) (int, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return 0, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	var pending []string
	var problems Problems
	for _, name := range slices.Sorted(maps.Keys(f)) {
		existing, err := root.ReadFile(name)
		switch {
		case err == nil && bytes.Equal(existing, f[name]):
		case errors.Is(err, fs.ErrNotExist), err == nil && overwrite:
			pending = append(pending, name)
		case err == nil:
			err = errors.New("the file differs from the registry's, so nothing was written: --overwrite replaces it")
			fallthrough
		default:
			problems = append(problems, problemIn(filepath.Join(dir, name), err))
		}
	}
	if len(problems) > 0 {
		return 0, problems
	}
	for _, name := range pending {
		if err := errors.Join(root.MkdirAll(path.Dir(name), 0o777), root.WriteFile(name, f[name], 0o666)); err != nil {
			return 0, fmt.Errorf("write to %s: %w", dir, err)
		}
	}
	return len(pending), nil
}
