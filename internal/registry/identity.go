package registry

import (
	"cmp"
	"crypto/md5"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/storage"
)

// identity returns the hash that decides whether two contents are one schema.
// It is stored, so its recipe is part of the database format.
func identity(content *api.Schema) storage.Hash {
	d := newDigest(true)
	defer digests.Put(d)
	d.field('T', string(content.Type))
	d.content(content)
	return sha256.Sum256(d.bytes)
}

// confluentGUID returns Confluent's MD5, whose fields run together and omit the type.
func confluentGUID(content *api.Schema) storage.GUID {
	d := newDigest(false)
	defer digests.Put(d)
	d.content(content)
	return md5.Sum(d.bytes)
}

// basisOf digests what references point at. A version number can be purged and used again,
// so equal content means the same schema only on an equal basis.
func basisOf(targets []*catalog.Entry) int64 {
	if len(targets) == 0 {
		return 0
	}
	var bytes []byte
	for _, target := range targets {
		bytes = binary.BigEndian.AppendUint64(append(bytes, target.Hash[:]...), uint64(target.Basis))
	}
	sum := sha256.Sum256(bytes)
	return int64(binary.BigEndian.Uint64(sum[:]) | 1)
}

func sameBasis(a, b int64) bool { return a == b || a == 0 || b == 0 }

// digest lays out a content's fields in Confluent's order.
type digest struct {
	bytes []byte
	// framed puts a tag and a length before each field, so that no two contents are laid out alike.
	framed bool
}

var digests = sync.Pool{New: func() any { return new(digest) }}

func newDigest(framed bool) *digest {
	d := digests.Get().(*digest)
	d.bytes, d.framed = d.bytes[:0], framed
	return d
}

func (d *digest) field(tag byte, values ...string) {
	for _, value := range values {
		if d.framed {
			d.bytes = binary.AppendUvarint(append(d.bytes, tag), uint64(len(value)))
		}
		d.bytes = append(d.bytes, value...)
	}
}

func (d *digest) pairs(tag byte, pairs map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		d.field(tag, key, pairs[key])
	}
}

func (d *digest) content(c *api.Schema) {
	d.field('S', c.Text)
	for _, ref := range c.References {
		d.field('R', ref.Name, ref.Subject, string(binary.BigEndian.AppendUint32(nil, uint32(ref.Version))))
	}
	if m := c.Metadata; m != nil {
		d.field('M', "\x01")
		for _, path := range slices.Sorted(maps.Keys(m.Tags)) {
			d.field('t', path)
			d.field('v', m.Tags[path]...)
		}
		d.pairs('p', m.Properties)
		d.field('s', m.Sensitive...)
	}
	if set := c.RuleSet; set != nil {
		d.field('U', "\x01")
		for phase, rules := range phases(set) {
			for _, rule := range *rules {
				d.field('0'+byte(phase), rule.Name, rule.Doc, rule.Kind, rule.Mode, rule.Type)
				d.field('g', rule.Tags...)
				d.pairs('a', rule.Params)
				d.field('x', rule.Expr, rule.OnSuccess, rule.OnFailure)
				if rule.Disabled {
					d.field('d', "\x01")
				}
			}
		}
		d.field('E', set.EnableAt)
	}
}

// AppendGUID appends a GUID as a lower-case UUID.
func AppendGUID(dst []byte, guid storage.GUID) []byte {
	for i, part := range [...][]byte{guid[:4], guid[4:6], guid[6:8], guid[8:10], guid[10:]} {
		if i > 0 {
			dst = append(dst, '-')
		}
		dst = hex.AppendEncode(dst, part)
	}
	return dst
}

func parseGUID(text string) (guid storage.GUID, ok bool) {
	bytes, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	copy(guid[:], bytes)
	return guid, err == nil && len(bytes) == len(guid)
}

func sortedReferences(refs []api.Reference) []api.Reference {
	return slices.Compact(slices.SortedFunc(slices.Values(refs), func(a, b api.Reference) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Version, b.Version), cmp.Compare(a.Name, b.Name))
	}))
}
