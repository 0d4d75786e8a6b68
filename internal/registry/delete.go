package registry

import (
	"context"
	"slices"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/storage"
)

// DeleteSubject soft-deletes a subject's live versions, or removes a subject that has none left.
// It returns the numbers of the versions affected.
func (r *Registry) DeleteSubject(ctx context.Context, caller *access.Caller, requested string, permanent bool) (numbers []int, err error) {
	err = r.write(ctx, caller, func(t tx) error {
		s, err := t.deletable(requested, permanent)
		switch live := s.Latest() != nil; {
		case err != nil:
			return err
		case permanent && live:
			return fail(api.SubjectNotSoftDeleted, "Subject '%s' was not deleted first before being permanently deleted", s.Name)
		case !permanent && !live:
			return fail(api.SubjectSoftDeleted, "Subject '%s' was soft deleted. Set permanent=true to delete permanently", s.Name)
		}
		numbers = versionNumbers(s, permanent)
		return t.delete(s, numbers, permanent, func(p place) bool { return p.name == s.Name })
	})
	return numbers, err
}

func versionNumbers(s *catalog.Subject, deleted bool) (numbers []int) {
	for _, version := range s.Versions {
		if version.Deleted == deleted {
			numbers = append(numbers, int(version.Number))
		}
	}
	return numbers
}

// DeleteVersion soft-deletes a live version, or removes a soft-deleted one, and returns its number.
func (r *Registry) DeleteVersion(ctx context.Context, caller *access.Caller, requested string, number int, permanent bool) (deleted int, err error) {
	err = r.write(ctx, caller, func(t tx) error {
		s, err := t.deletable(requested, permanent)
		switch version := pick(s, number, true); {
		case err != nil:
			return err
		case version == nil && !permanent && s.Latest() == nil:
			return t.noSubject(s.Name)
		case version == nil:
			return t.noVersion(number)
		case permanent && !version.Deleted:
			return fail(api.VersionNotSoftDeleted, "Subject '%s' Version %d was not deleted first before being permanently deleted", s.Name, version.Number)
		case !permanent && version.Deleted:
			return fail(api.VersionSoftDeleted, "Subject '%s' Version %d was soft deleted. Set permanent=true to delete permanently", s.Name, version.Number)
		default:
			deleted = int(version.Number)
			return t.delete(s, []int{deleted}, permanent, nil)
		}
	})
	return deleted, err
}

func (t tx) deletable(requested string, permanent bool) (*catalog.Subject, error) {
	right := access.Write
	if permanent {
		right = access.Admin
	}
	name, err := t.enter(right, requested)
	if err != nil {
		return nil, err
	}
	s := t.catalog.Subject(name)
	if s == nil {
		return nil, t.noSubject(name)
	}
	return s, t.requireWritable(name)
}

// delete deletes versions of one subject, unless a version that is not going too refers to one of them.
func (t tx) delete(s *catalog.Subject, numbers []int, permanent bool, goesToo func(place) bool) error {
	event, step := api.Event{Action: api.SoftDeleted, Subject: s.Name}, storage.SoftDeleted
	if permanent {
		event.Action, step = api.Purged, storage.Removed
	}
	if len(numbers) == 1 {
		event.Version, event.ID = numbers[0], s.Version(numbers[0]).Entry.ID()
	}
	var rows storage.Rows
	for _, number := range numbers {
		if t.isReferenced(s.Name, number, permanent, goesToo) {
			return fail(api.Referenced, "One or more references exist to version %d of subject '%s'. Delete the schemas that refer to it first.", number, s.Name)
		}
		rows.Versions = append(rows.Versions, storage.Version{Step: step, Subject: s.Name, Number: number})
	}
	if permanent {
		rows.Schemas = t.orphans(s, numbers)
		if row := t.catalog.Setting(s.Name); len(numbers) == len(s.Versions) && (row.Config != nil || row.Mode != "") {
			rows.Settings = []api.Setting{{Subject: s.Name}}
		}
	}
	t.record(event, rows)
	return nil
}

// isReferenced reports whether a version refers to the given one. Soft-deleted referrers count
// against a removal, since their IDs still resolve.
func (v *View) isReferenced(name string, number int, deletedToo bool, ignore func(place) bool) bool {
	for e := range v.catalog.Referrers(name, number) {
		for s, version := range v.catalog.Holders(e) {
			if (deletedToo || !version.Deleted) && (ignore == nil || !ignore(place{s.Name, version})) {
				return true
			}
		}
	}
	return false
}

// orphans returns the purged rows of the IDs that only those versions hold.
func (t tx) orphans(s *catalog.Subject, numbers []int) (rows []storage.Schema) {
	seen := map[*catalog.Entry]bool{}
	for _, number := range numbers {
		e := s.Version(number).Entry
		if seen[e] {
			continue
		}
		seen[e] = true
		held := false
		for holder, version := range t.catalog.Holders(e) {
			_, removed := slices.BinarySearch(numbers, int(version.Number))
			if held = holder != s || !removed; held {
				break
			}
		}
		if !held {
			rows = append(rows, e.Tombstone())
		}
	}
	return rows
}

// DeleteContext takes an empty context off the list. Its IDs stay taken.
func (r *Registry) DeleteContext(ctx context.Context, caller *access.Caller, name string) error {
	return r.write(ctx, caller, func(t tx) error {
		scope := subject.Join(name, "")
		if err := t.require(access.Admin, scope); err != nil {
			return err
		}
		if len(t.Subjects(scope, LiveAndDeleted, Page{Limit: 1})) > 0 {
			return fail(api.ContextNotEmpty, "The context '%s' is not empty: permanently delete its subjects first.", name)
		}
		if mark := t.catalog.Context(name); !mark.Deleted {
			mark.Deleted = true
			t.record(api.Event{Action: api.ContextDeleted, Subject: scope}, storage.Rows{Contexts: []api.ContextMark{mark}})
		}
		return nil
	})
}
