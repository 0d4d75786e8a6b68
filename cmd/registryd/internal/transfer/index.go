package transfer

import (
	"fmt"
	"hash/maphash"
	"unique"

	"github.com/go-json-experiment/json"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/subject"
)

// key is a version of a subject, or an ID of a context.
type key struct {
	name   unique.Handle[string]
	number int
}

func versionKey(name string, version int) key {
	return key{unique.Make(subject.Canonical(name)), version}
}

// index is what an export says, without its texts. It finds where the export contradicts
// itself, which a registry that is sent a chunk at a time cannot see.
type index struct {
	seed     maphash.Seed
	ids      map[key]claim
	versions map[key]versionClaim
	settings map[string]claim
}

// claim is a digest of what a line says, and that line's number.
type claim struct {
	digest uint64
	line   int
}

type versionClaim struct {
	// The digest is of what a registry stores exactly as it is given.
	claim
	deleted, hasGUID bool
}

func newIndex() *index {
	return &index{seed: maphash.MakeSeed(), ids: map[key]claim{}, versions: map[key]versionClaim{}, settings: map[string]claim{}}
}

// add returns how an entry contradicts an earlier one, or "".
func (x *index) add(e entry) string {
	switch {
	case e.Purged != nil:
		return x.addID(e.Purged.Context, e.Purged.ID, claim{maphash.Comparable(x.seed, *e.Purged), e.number})
	case e.Setting != nil:
		if earlier := note(x.settings, subject.Canonical(e.Setting.Subject), claim{digest(x.seed, e.Setting), e.number}); earlier > 0 {
			return fmt.Sprintf("lines %d and %d give different settings for %q", earlier, e.number, e.Setting.Subject)
		}
	case e.Version != nil:
		return x.addVersion(&e.Version.Version, e.number)
	}
	return ""
}

func (x *index) addVersion(v *api.Version, line int) string {
	k, own := versionKey(v.Subject, v.Version), versionClaim{claim{x.stored(v, v.GUID != ""), line}, isDeleted(v), v.GUID != ""}
	if earlier, seen := x.versions[k]; !seen {
		x.versions[k] = own
	} else if earlier.digest != own.digest || earlier.deleted != own.deleted {
		return fmt.Sprintf("lines %d and %d differ on version %d of %q", earlier.line, line, v.Version, v.Subject)
	}
	content := v.Schema
	content.Type = content.Type.OrAvro()
	if conflict := x.addID(subject.Context(v.Subject), v.ID, claim{digest(x.seed, &content), line}); conflict != "" {
		return fmt.Sprintf("subject %q version %d: %s", v.Subject, v.Version, conflict)
	}
	return ""
}

func (x *index) addID(context string, id int, own claim) string {
	if earlier := note(x.ids, key{unique.Make(context), id}, own); earlier > 0 {
		return fmt.Sprintf("lines %d and %d give ID %d of context %s to two schemas, or to one with two sets of metadata or rules", earlier, own.line, id, context)
	}
	return ""
}

// note keeps the first claim for a key, and returns its line if own differs from it.
func note[K comparable](claims map[K]claim, k K, own claim) (line int) {
	earlier, seen := claims[k]
	if !seen {
		claims[k] = own
	} else if earlier.digest != own.digest {
		return earlier.line
	}
	return 0
}

// stored digests a version's ID, text and references, and its GUID if asked.
func (x *index) stored(v *api.Version, withGUID bool) uint64 {
	var h maphash.Hash
	h.SetSeed(x.seed)
	maphash.WriteComparable(&h, v.ID)
	maphash.WriteComparable(&h, [2]string{string(v.Type.OrAvro()), v.Text})
	for _, ref := range v.References {
		maphash.WriteComparable(&h, ref)
	}
	if withGUID {
		guid, _ := client.ParseGUID(v.GUID) // the registry refuses a bad one
		h.Write(guid[:])
	}
	return h.Sum64()
}

func digest[T any](seed maphash.Seed, value *T) uint64 {
	text, _ := json.Marshal(value, json.Deterministic(true)) // it was decoded from JSON, so it encodes
	return maphash.Bytes(seed, text)
}

func isDeleted(v *api.Version) bool { return v.Deleted != nil && *v.Deleted }
