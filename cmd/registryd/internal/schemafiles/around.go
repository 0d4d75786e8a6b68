package schemafiles

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/registryd/registryd/schema"
)

// importedPath returns the file that a Protobuf import or a $ref names, or "".
func (l *loader) importedPath(f *file, name string) string {
	folders := []string{f.root}
	switch {
	case f.format == schema.Avro, f.format == schema.Protobuf && !filepath.IsLocal(name):
		return ""
	case f.format == schema.JSON:
		folders = []string{filepath.Dir(f.path), f.root}
		if unescaped, err := url.PathUnescape(name); err == nil {
			name = unescaped
		}
	}
	if l.options.Root == "" {
		folders = slices.Concat(folders, l.foldersAbove(f), l.folders)
	}
	for _, folder := range folders {
		if path := filepath.Join(folder, name); folder != "" && TypeOf(path) == f.format && isFile(path) {
			return path
		}
	}
	return ""
}

// foldersAbove lists the folders that hold f, nearest first. It ends at the folder that
// was given or a manifest's above that; for a file named by itself, at the top of the repository.
func (l *loader) foldersAbove(f *file) []string {
	last := f.root
	if m := l.manifests[f.root]; m != nil {
		last = m.dir
	}
	return foldersUpTo(last, f)
}

// foldersUpTo lists the folders that hold f, from its own to last or else to the top of the repository.
func foldersUpTo(last string, f *file) []string {
	folders := []string{filepath.Dir(f.path)}
	for dir := folders[0]; dir != last && !isTop(dir); {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}

// neighbours are the schema files of a folder, which are used only where something needs them.
type neighbours struct {
	definitions definitions
	byStem      map[string][]*file
}

// neighboursOf reads all under f's manifest or root, or else the files in its own folder.
func (l *loader) neighboursOf(f *file) (*neighbours, error) {
	dir := f.root
	if m := l.manifests[filepath.Dir(f.path)]; m != nil && l.options.Root == "" && (dir == "" || len(m.dir) < len(dir)) {
		dir = m.dir
	}
	recursive := dir != ""
	dir = cmp.Or(dir, filepath.Dir(f.path))
	if around, known := l.nearby[dir]; known {
		return around, nil
	}
	paths, err := l.list(dir, recursive)
	if err != nil {
		return nil, err
	}
	around := &neighbours{definitions: definitions{}, byStem: map[string][]*file{}}
	for _, path := range paths {
		// A broken file that nobody named is not this command's concern.
		if neighbour, err := l.read(path, f.root); err == nil {
			around.definitions.add(neighbour)
			around.byStem[stem(path)] = append(around.byStem[stem(path)], neighbour)
		}
	}
	l.nearby[dir] = around
	return around, nil
}
