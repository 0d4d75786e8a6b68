package schemafiles

import (
	"slices"
	"strings"
)

// inOrder sorts files so that each comes after those that it refers to.
func inOrder(files []*file) ([]*file, error) {
	var ordered, trail []*file
	done := map[*file]bool{}
	var visit func(*file) error
	visit = func(f *file) error {
		if finished, seen := done[f]; finished {
			return nil
		} else if seen {
			return circular(trail[slices.Index(trail, f):])
		}
		done[f], trail = false, append(trail, f)
		for _, r := range f.references {
			if r.target == nil {
				continue
			}
			if err := visit(r.target); err != nil {
				return err
			}
		}
		done[f], trail, ordered = true, trail[:len(trail)-1], append(ordered, f)
		return nil
	}
	for _, f := range files {
		if err := visit(f); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

func circular(circle []*file) error {
	var names strings.Builder
	for _, f := range circle {
		names.WriteString(f.shown + " -> ")
	}
	return Problems{{Path: circle[0].shown, Message: "files refer to each other in a circle (" + names.String() + circle[0].shown +
		"), and a reference can only point at a schema that is registered first: move those types into one file"}}
}
