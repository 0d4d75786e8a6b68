// Package catalog is the registry's index in memory: which IDs, versions and settings
// exist, without the schemas' texts.
//
// A Catalog never changes, so it is read without locks. A write makes a Draft, which
// shares all but the touched nodes of the catalog's copy-on-write trees.
package catalog

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"unique"

	"github.com/tidwall/btree"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/storage"
)

// Catalog is the index at one revision.
type Catalog struct {
	Head storage.Head
	// SettingsEdition differs between two catalogs of one history whenever their settings do.
	SettingsEdition uint64

	contexts  *btree.Map[string, contextRow]
	settings  *btree.Map[string, *api.Setting]
	subjects  *btree.Map[string, *Subject]
	ids       *btree.Map[idKey, *Entry]
	hashes    *btree.BTreeG[digestItem]
	guids     *btree.BTreeG[digestItem]
	holders   *btree.BTreeG[link]
	referrers *btree.BTreeG[link]
}

// Entry is one ID.
type Entry struct {
	*traits
	Hash  storage.Hash
	GUID  storage.GUID
	Basis int64
	key   idKey
	// Unsaved holds the content until it is committed, since the database cannot give it before.
	Unsaved atomic.Pointer[Unsaved]
	// Spelling remembers the start of the schema's fingerprint once it has been parsed. Zero is unknown.
	Spelling atomic.Uint64
}

// traits are what many entries have in common. Those without references share them.
type traits struct {
	Context    string
	Type       schema.Type
	References []api.Reference
}

// Unsaved is the content of an Entry that is not in the database yet.
type Unsaved struct {
	Content *api.Schema
	// Parsed is nil for an import.
	Parsed schema.Schema
}

// ID returns the entry's number in its context.
func (e *Entry) ID() int { return int(uint32(e.key)) }

// Purged reports whether only the hash and basis are left.
func (e *Entry) Purged() bool { return e.Type == "" }

// Tombstone returns the row that keeps the ID taken once its schema is gone.
func (e *Entry) Tombstone() storage.Schema {
	return storage.Schema{Context: e.Context, ID: e.ID(), Hash: e.Hash, Basis: e.Basis, Purged: true}
}

// Subject is a subject with at least one version. Its address changes whenever it does.
type Subject struct {
	Name string
	// Versions ascend, and include the soft-deleted ones.
	Versions []Version
	editor   uint64
}

// Version is one version of a Subject.
type Version struct {
	Entry   *Entry
	Time    int64
	actor   unique.Handle[string]
	Number  int32
	Deleted bool
}

// Actor returns who registered the version.
func (v *Version) Actor() string { return v.actor.Value() }

// Latest returns the highest live version, or nil. s may be nil.
func (s *Subject) Latest() *Version {
	for v := range s.Newest(false) {
		return v
	}
	return nil
}

// Newest yields the versions from the highest down. s may be nil.
func (s *Subject) Newest(deleted bool) iter.Seq[*Version] {
	return func(yield func(*Version) bool) {
		if s == nil {
			return
		}
		for i := len(s.Versions) - 1; i >= 0; i-- {
			if v := &s.Versions[i]; (deleted || !v.Deleted) && !yield(v) {
				return
			}
		}
	}
}

// Version returns the version with that number, live or not, or nil. s may be nil.
func (s *Subject) Version(number int) *Version {
	if s == nil {
		return nil
	}
	if i, found := s.search(number); found {
		return &s.Versions[i]
	}
	return nil
}

// NextVersion returns the number that a new version gets. s may be nil.
func (s *Subject) NextVersion() int {
	if s == nil {
		return 1
	}
	return int(s.Versions[len(s.Versions)-1].Number) + 1
}

func (s *Subject) search(number int) (int, bool) {
	return slices.BinarySearchFunc(s.Versions, number, func(v Version, n int) int { return cmp.Compare(int(v.Number), n) })
}

// Subject returns the subject with that canonical name, or nil.
func (c *Catalog) Subject(name string) *Subject {
	if s, ok := c.subjects.Get(sortKey(name)); ok && s.Name == name {
		return s
	}
	return nil
}

// Subjects yields the subjects whose qualified name starts with prefix, in Confluent's order.
func (c *Catalog) Subjects(prefix string) iter.Seq[*Subject] {
	return func(yield func(*Subject) bool) {
		c.subjects.Ascend(sortKey(prefix), func(_ string, s *Subject) bool { return strings.HasPrefix(s.Name, prefix) && yield(s) })
	}
}

// Size returns how many subjects and IDs there are, deleted ones included.
func (c *Catalog) Size() (subjects, ids int) { return c.subjects.Len(), c.ids.Len() }

// Context returns a context's row. One that was never used has mark 0 and counts as deleted.
func (c *Catalog) Context(name string) api.ContextMark {
	if row, ok := c.contexts.Get(name); ok {
		return row.ContextMark
	}
	return api.ContextMark{Name: name, Deleted: true}
}

// Contexts yields every context that was ever used, in name order.
func (c *Catalog) Contexts() iter.Seq[api.ContextMark] {
	return func(yield func(api.ContextMark) bool) {
		c.contexts.Scan(func(_ string, row contextRow) bool { return yield(row.ContextMark) })
	}
}

// Setting returns the row of a subject or context, which is empty if there is none.
func (c *Catalog) Setting(scope string) api.Setting {
	if row, ok := c.settings.Get(scope); ok {
		return *row
	}
	return api.Setting{Subject: scope}
}

// Settings yields the rows whose scope starts with prefix.
func (c *Catalog) Settings(prefix string) iter.Seq[api.Setting] {
	return func(yield func(api.Setting) bool) {
		c.settings.Ascend(prefix, func(scope string, row *api.Setting) bool { return strings.HasPrefix(scope, prefix) && yield(*row) })
	}
}

// Entry returns the entry of an ID, purged or not, or nil.
func (c *Catalog) Entry(context string, id int) *Entry {
	row, ok := c.contexts.Get(context)
	if !ok || id != int(uint32(id)) {
		return nil
	}
	e, _ := c.ids.Get(row.key(id))
	return e
}

// Entries yields every entry, context by context, the highest ID first.
func (c *Catalog) Entries() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		c.ids.Reverse(func(_ idKey, e *Entry) bool { return yield(e) })
	}
}

// WithHash yields a context's entries for one content, purged or not, by ascending ID.
func (c *Catalog) WithHash(context string, hash storage.Hash) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		c.withDigest(c.hashes, hash[:], func(e *Entry) bool { return e.Hash != hash || e.Context != context || yield(e) })
	}
}

// WithGUID yields the entries with that GUID, by context and then ID.
func (c *Catalog) WithGUID(guid storage.GUID) iter.Seq[*Entry] {
	var found []*Entry
	c.withDigest(c.guids, guid[:], func(e *Entry) bool {
		if e.GUID == guid {
			found = append(found, e)
		}
		return true
	})
	slices.SortStableFunc(found, func(a, b *Entry) int { return cmp.Compare(a.Context, b.Context) })
	return slices.Values(found)
}

// withDigest yields the entries whose digest starts like the given one.
func (c *Catalog) withDigest(index *btree.BTreeG[digestItem], digest []byte, yield func(*Entry) bool) {
	first := newDigestItem(digest, 0)
	index.Ascend(first, func(item digestItem) bool {
		if item.start != first.start {
			return false
		}
		e, _ := c.ids.Get(item.id)
		return yield(e)
	})
}

// Holders yields the versions that hold an entry, by subject and then number.
func (c *Catalog) Holders(e *Entry) iter.Seq2[*Subject, *Version] { return c.holdersFrom(e, "") }

func (c *Catalog) holdersFrom(e *Entry, first string) iter.Seq2[*Subject, *Version] {
	return func(yield func(*Subject, *Version) bool) {
		c.holders.Ascend(link{id: e.key, subject: first}, func(l link) bool {
			if l.id != e.key {
				return false
			}
			s := c.Subject(l.subject)
			return yield(s, s.Version(int(l.version)))
		})
	}
}

// HoldersIn yields the versions of one subject that hold an entry, in ascending order.
func (c *Catalog) HoldersIn(name string, e *Entry) iter.Seq[*Version] {
	return func(yield func(*Version) bool) {
		for s, v := range c.holdersFrom(e, name) {
			if s.Name != name || !yield(v) {
				return
			}
		}
	}
}

// Referrers yields the entries that refer to a version.
func (c *Catalog) Referrers(name string, version int) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		c.referrers.Ascend(link{subject: name, version: int32(version)}, func(l link) bool {
			e, _ := c.ids.Get(l.id)
			return l.subject == name && int(l.version) == version && yield(e)
		})
	}
}

// Target returns the subject that a reference written in a context names, and its version there or nil.
func (c *Catalog) Target(context string, ref api.Reference) (string, *Version) {
	name := subject.In(context, ref.Subject)
	return name, c.Subject(name).Version(ref.Version)
}
