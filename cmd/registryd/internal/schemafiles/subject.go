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
		if path, err := filepath.Rel(root, f.path); err == nil && registered[filepath.ToSlash(path)] {
			return filepath.ToSlash(path), nil
		}
	}
	return stem(f.path), nil
}
