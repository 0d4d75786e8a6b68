package schemafiles

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
)

// seenFrom returns how a reference made in a context names a subject.
func seenFrom(context, target string) string {
	own, name := subject.Split(target)
	if own == context {
		return name
	}
	return ":" + own + ":" + name
}

// nameSubjects gives a subject to each file that has no explicit one, and refuses duplicates.
func (l *loader) nameSubjects() error {
	var problems Problems
	owners := map[string]*file{}
	for _, f := range l.files {
		if len(f.subjects) == 0 {
			subject, err := l.defaultSubject(f)
			if err != nil {
				return err
			}
			f.subjects = []string{subject}
		}
		if f.isCopy() {
			continue
		}
		for _, subject := range f.subjects {
			if owner, taken := owners[subject]; taken {
				problems = append(problems, &Problem{Path: f.shown, Message: fmt.Sprintf(
					"the subject %q is also that of %s: rename one file, or give it a subject in %s", subject, owner.shown, ManifestName)})
			}
			owners[subject] = f
		}
	}
	return problems.orNil()
}

func (l *loader) defaultSubject(f *file) (string, error) {
	if f.importedAs != "" {
		return f.importedAs, nil
	}
	if f.format != schema.Protobuf {
		return stem(f.path), nil
	}
	registered, err := l.registry.subjects()
	if err != nil {
		return "", err
	}
	roots := []string{f.root}
	if f.root == "" {
		// The root of a file named by itself is not known, so its longest path that is a subject wins.
		roots = l.foldersAbove(f)
		slices.Reverse(roots)
	}
	for _, root := range roots {
		if path := pathFrom(root, f); registered[path] {
			return path, nil
		}
	}
	return stem(f.path), nil
}

// warnings notes a .proto file that starts a new subject although the registry seems to hold it under its other name.
func (l *loader) warnings(f *file) []string {
	if f.format != schema.Protobuf || len(f.entry.subjects()) > 0 {
		return nil
	}
	own, name := f.subjects[0], stem(f.path)
	if own != name && own != f.importedAs {
		return nil
	}
	registered, _ := l.registry.subjects()
	switch {
	case registered[own]:
	case own == f.importedAs && registered[name]:
		return []string{fmt.Sprintf("Another file imports this one, so it goes under its path and is not judged against the subject %q. "+
			"To keep that subject, name it in %s.", name, ManifestName)}
	case own == name:
		for _, folder := range slices.Backward(foldersUpTo("", f)) {
			if path := pathFrom(folder, f); registered[path] {
				return []string{fmt.Sprintf("This file is not judged against the subject %q, whose path starts above the folder given. "+
					"If that is its subject, use --root %s.", path, l.show(folder))}
			}
		}
	}
	return nil
}

// pathFrom returns the import path that a file has from a folder above it.
func pathFrom(folder string, f *file) string {
	path, _ := filepath.Rel(folder, f.path) // both are absolute
	return filepath.ToSlash(path)
}
