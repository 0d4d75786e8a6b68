package schemafiles

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/formats"
)

// Options say how files are read. The zero value works.
type Options struct {
	// Root is the folder that import paths start from, in place of the folders given.
	Root string
	// Subject is the subject of the one file given.
	Subject string
	// Format is that of a file without an extension, such as a pipe.
	Format schema.Type
	// Registry supplies what no file defines. It may be nil.
	Registry Registry
	// Show returns how messages name a file, given its absolute path. It may be nil.
	Show func(path string) string
	// Also are files to hold even if none of those given refers to them.
	Also []Placement
}

// Placement is where a file is, and the subjects that it goes under.
type Placement struct {
	// Path is absolute, and Root is the folder that the file was found under, or "".
	Path, Root string
	Subjects   []string
}

// loader reads the files that were given and those that they need.
type loader struct {
	options  Options
	show     func(string) string
	registry *catalog
	// files is the set so far: the given files, then those that they need.
	files  []*file
	inSet  map[*file]bool
	byPath map[string]*file
	// folders are the folders that were given, and those of the files that were.
	folders   []string
	given     definitions
	nearby    map[string]*neighbours
	manifests map[string]*manifest
}

func newLoader(ctx context.Context, options Options) (*loader, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	l := &loader{
		options: options, show: options.Show, registry: newCatalog(ctx, options.Registry),
		inSet: map[*file]bool{}, byPath: map[string]*file{}, given: definitions{},
		nearby: map[string]*neighbours{}, manifests: map[string]*manifest{},
	}
	if l.show == nil {
		l.show = func(path string) string {
			if relative, err := filepath.Rel(cwd, path); err == nil && filepath.IsLocal(relative) {
				return relative
			}
			return path
		}
	}
	if options.Root == "" {
		return l, nil
	}
	if info, err := os.Stat(options.Root); err != nil || !info.IsDir() {
		return nil, &Problem{Path: options.Root, Message: "--root must name a folder"}
	}
	l.options.Root, err = filepath.Abs(options.Root)
	return l, err
}

// Load reads files and folders, and any other files that they refer to.
// Faults in them are returned as Problems.
func Load(ctx context.Context, paths []string, options Options) (*Set, error) {
	l, err := newLoader(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := l.addPaths(paths); err != nil {
		return nil, err
	}
	if options.Subject != "" && len(l.files) > 0 {
		if len(l.files) > 1 {
			return nil, errors.New("--subject needs exactly one file; name the subjects of several in " + ManifestName)
		}
		l.files[0].subjects = []string{subject.Canonical(options.Subject)}
	}
	if err := l.link(0); err != nil {
		return nil, err
	}
	if err := l.addAlso(); err != nil {
		return nil, err
	}
	if err := l.nameSubjects(); err != nil {
		return nil, err
	}
	ordered, err := inOrder(l.files)
	return &Set{files: ordered, loader: l}, err
}

// addPaths puts the given files, and all under the given folders, into the set.
func (l *loader) addPaths(paths []string) error {
	var problems Problems
	for _, given := range paths {
		if given == "" {
			return errors.New("a path is empty")
		}
		path, err := filepath.Abs(given)
		if err != nil {
			return err
		}
		found, root, err := l.expand(path)
		if err != nil {
			problems = append(problems, problemIn(l.show(path), err))
			continue
		}
		if folder := cmp.Or(root, filepath.Dir(path)); !slices.Contains(l.folders, folder) {
			l.folders = append(l.folders, folder)
		}
		for _, path := range found {
			f, err := l.read(path, root)
			if err != nil {
				problems = append(problems, problemIn(l.show(path), err))
			} else if !l.inSet[f] {
				l.add(f)
				l.given.add(f)
			}
		}
	}
	return problems.orNil()
}

// addAlso puts the files of Options.Also into the set, with those that they need. One that is already there keeps its subject.
func (l *loader) addAlso() error {
	linked := len(l.files)
	for _, p := range l.options.Also {
		f, err := l.read(p.Path, p.Root)
		if err != nil {
			return Problems{problemIn(l.show(p.Path), err)}
		}
		if !l.inSet[f] && len(f.subjects) == 0 {
			f.subjects = p.Subjects
		}
		l.add(f)
	}
	return l.link(linked)
}

// expand returns the schema files that a path stands for, and the path itself if it is a folder.
func (l *loader) expand(path string) (files []string, folder string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, "", err
	}
	if !info.IsDir() {
		return []string{path}, "", nil
	}
	files, err = l.list(path, true)
	return files, path, err
}

// list returns the schema files in dir, without hidden and excluded ones. It follows
// links, so that no schema escapes a check.
func (l *loader) list(dir string, recursive bool) ([]string, error) {
	m, err := l.manifestFor(dir)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, problemIn(l.show(dir), err)
	}
	var files []string
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		if skipped(e.Name()) || m.excludes(path) {
			continue
		}
		isDir := e.IsDir()
		if e.Type()&fs.ModeSymlink != 0 {
			info, err := os.Stat(path)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, problemIn(l.show(path), err)
			}
			isDir = err == nil && info.IsDir()
		}
		switch {
		case isDir && recursive:
			below, err := l.list(path, true)
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
		case !isDir && TypeOf(path) != "":
			files = append(files, path)
		}
	}
	return files, nil
}

func skipped(name string) bool { return strings.HasPrefix(name, ".") || name == "node_modules" }

// read reads and scans a file, once.
func (l *loader) read(path, root string) (*file, error) {
	if f, known := l.byPath[path]; known {
		return f, nil
	}
	m, err := l.manifestFor(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	f := &file{path: path, shown: l.show(path), root: cmp.Or(l.options.Root, root), format: TypeOf(path), entry: m.entryOf(path)}
	f.subjects = f.entry.subjects()
	if filepath.Ext(path) == "" {
		f.format = l.options.Format
	}
	if f.format == "" {
		return nil, &Problem{Path: f.shown, Message: "the format is not known: a schema file ends in .avsc, .proto or .json"}
	}
	if f.text, err = readText(path); err == nil {
		f.links, err = formats.Scan(f.format, f.text)
	}
	if err != nil {
		return nil, problemIn(f.shown, err)
	}
	l.byPath[path] = f
	return f, nil
}

func (l *loader) add(f *file) {
	if !l.inSet[f] {
		l.inSet[f] = true
		l.files = append(l.files, f)
	}
}
