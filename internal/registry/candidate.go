package registry

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/storage"
)

// candidate is a submitted schema on its way to being matched or stored.
type candidate struct {
	// sent has the text as it was submitted, and everything else in stored form.
	sent      api.Schema
	links     links
	normalize bool

	// The rest is set by read.
	schema schema.Schema
	// flaw is why strict validation refuses the schema, if it does.
	flaw error
}

var errEmptySchema = errors.New("the schema is empty")

// candidate resolves a submitted schema's references, as they are meant in the context of name.
func (v *View) candidate(name string, s api.Schema, normalize bool) (*candidate, error) {
	if isBlank(s.Text) {
		return nil, invalidSchema(errEmptySchema)
	}
	if limit := v.registry.options.MaxSchemaBytes; len(s.Text) > limit {
		return nil, invalidSchema(fmt.Errorf("it has %d bytes, over the schema size limit of %d", len(s.Text), limit))
	}
	context := subject.Context(name)
	l, err := v.link(context, s.References)
	if err == nil && normalize && len(l.references) > 1 {
		l, err = v.link(context, sortedReferences(l.references))
	}
	s.Type, s.References, s.Metadata, s.RuleSet = s.Type.OrAvro(), l.references, mergeMetadata(s.Metadata), mergeRules(s.RuleSet)
	return &candidate{sent: s, links: l, normalize: normalize}, err
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// read parses the candidate, once.
func (v *View) read(c *candidate) (err error) {
	if c.schema == nil {
		c.schema, c.flaw, err = v.parse(c.sent.Type, c.sent.Text, c.links)
	}
	return err
}

// printed returns the content that is stored for a candidate that has been read.
func (c *candidate) printed() api.Schema {
	s := c.sent
	if c.normalize {
		s.Text = c.schema.Normalized()
	} else {
		s.Text = c.schema.Text()
	}
	return s
}

// isProtoText tells a .proto file from a descriptor in base64.
func isProtoText(s *api.Schema) bool {
	return s.Type == schema.Protobuf && strings.ContainsAny(s.Text, ";{")
}

// search says which versions of a subject may match a candidate.
type search struct {
	name    string
	deleted bool
	// latestOnly leaves out every version but the latest.
	latestOnly bool
	// anySpelling also matches through the normalized form. Without it only Avro does, as in Confluent.
	anySpelling bool
}

// match returns the newest version that holds the candidate, or nil.
// A text that was sent before, or that is already in stored form, is not parsed.
func (v *View) match(c *candidate, in search) (*catalog.Version, error) {
	if v.catalog.Subject(in.name) == nil {
		return nil, v.read(c)
	}
	key := spelling{identity(&c.sent), c.links.basis, c.normalize}
	if hash, ok := v.registry.caches.spellings.GetIfPresent(key); ok {
		if version := v.holder(hash, in); version != nil {
			return version, nil
		}
	}
	if version := v.holder(key.sent, in); version != nil && !c.normalize {
		return version, nil
	}
	if err := v.read(c); err != nil {
		return nil, err
	}
	printed := c.printed()
	hash := identity(&printed)
	if version := v.holder(hash, in); version != nil {
		v.registry.caches.spellings.Set(key, hash)
		return version, nil
	}
	return v.equivalent(c, &printed, in)
}

// holder returns the subject's version with that content: a live one if there is any, and the newest.
func (v *View) holder(hash storage.Hash, in search) (best *catalog.Version) {
	for e := range v.catalog.WithHash(subject.Context(in.name), hash) {
		for version := range v.catalog.HoldersIn(in.name, e) {
			if best == nil || best.Deleted && !version.Deleted || best.Deleted == version.Deleted && version.Number > best.Number {
				best = version
			}
		}
	}
	if best != nil && (best.Deleted && !in.deleted || in.latestOnly && best != v.catalog.Subject(in.name).Latest()) {
		return nil
	}
	return best
}

// equivalent looks for a version that has another hash than the candidate but means the same.
func (v *View) equivalent(c *candidate, printed *api.Schema, in search) (*catalog.Version, error) {
	versions := slices.Collect(v.catalog.Subject(in.name).Newest(in.deleted))
	if in.latestOnly {
		versions = versions[:min(len(versions), 1)]
	}
	if err := v.learnSpellings(versions); err != nil {
		return nil, err
	}
	wanted := spellingOf(c.schema)
	for _, version := range versions {
		if version.Entry.Spelling.Load() != wanted || version.Entry.Type != printed.Type {
			continue
		}
		if same, err := v.means(version.Entry, c, printed, in.anySpelling); err != nil || same {
			return version, err
		}
	}
	return nil, nil
}

func (v *View) means(e *catalog.Entry, c *candidate, printed *api.Schema, anySpelling bool) (bool, error) {
	content, err := v.content(e)
	if err != nil {
		return false, err
	}
	// A request without references may have the referenced types written in place.
	sameReferences := len(printed.References) == 0 || slices.Equal(e.References, printed.References) ||
		anySpelling && slices.Equal(sortedReferences(e.References), sortedReferences(printed.References))
	if !sameReferences || !sameAnnotations(&content.Schema, printed) {
		return false, nil
	}
	results, err := v.parseStored([]*catalog.Entry{e})
	if err != nil || results[0].err != nil {
		return false, err
	}
	if anySpelling || printed.Type == schema.Avro {
		return results[0].schema.Fingerprint() == c.schema.Fingerprint(), nil
	}
	return results[0].schema.Text() == printed.Text, nil
}

// learnSpellings makes sure that each readable version's Spelling is known.
func (v *View) learnSpellings(versions []*catalog.Version) error {
	var unknown []*catalog.Entry
	for _, version := range versions {
		if version.Entry.Spelling.Load() == 0 {
			unknown = append(unknown, version.Entry)
		}
	}
	results, err := v.parseStored(unknown)
	if err != nil {
		return err
	}
	for i, p := range results {
		if p.err == nil {
			unknown[i].Spelling.Store(spellingOf(p.schema))
		}
	}
	return nil
}

func spellingOf(s schema.Schema) uint64 {
	fingerprint := s.Fingerprint()
	return binary.BigEndian.Uint64(fingerprint[:]) | 1
}
