package registry

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/storage"
)

// RegisterOptions are the query parameters of a registration.
type RegisterOptions struct {
	Normalize bool
	// Force lets an incompatible schema in. It needs the admin right, and the change feed shows it.
	Force bool
}

// request is one schema to register.
type request struct {
	subject string
	api.Registration
	RegisterOptions
	// needsText refuses a blank schema, which in a batch is an emptied file and not an edit of metadata.
	needsText bool
	// dryRun says that nothing will be stored, so the read right is enough.
	dryRun bool
}

// plan is what a registration comes to. It is made outside the lock, where parsing and
// judging hold up nobody, and is made again under it only if what it rests on has moved.
type plan struct {
	name   string
	config api.Config
	// existing is the version that already holds the schema. If it is set, nothing below is.
	existing *catalog.Version
	// judge and refusal are nil for an import; refusal is nil when the level allows the schema.
	judge   *judge
	refusal *refusal

	candidate *candidate
	content   api.Schema
	hash      storage.Hash
	guid      storage.GUID
	number    int
	// id is the ID that an import asks for.
	id *int

	subject  *catalog.Subject
	settings uint64
}

// holds reports whether the plan is still right in another view.
func (p *plan) holds(v *View, r *request) bool {
	if v.catalog.SettingsEdition != p.settings || v.catalog.Subject(p.name) != p.subject {
		return false
	}
	if p.judge != nil && p.number != v.nextVersion(p.name) {
		return false
	}
	if p.existing != nil || len(p.content.References) == 0 {
		return len(r.References) == 0
	}
	if len(r.References) == 0 { // they were inherited
		return false
	}
	now, err := v.candidate(p.name, r.Schema, p.candidate.normalize)
	was := p.candidate.links
	return err == nil && now.links.basis == was.basis && now.links.deleted == was.deleted && slices.Equal(now.links.references, was.references)
}

// plan follows Confluent's order: a known schema, the mode, inheritance, validity, the level, the number.
func (v *View) plan(r *request) (*plan, error) {
	right := access.Write
	switch {
	case r.dryRun:
		right = access.Read
	case r.Force:
		right = access.Admin
	}
	name, err := v.enter(right, r.subject)
	if err != nil {
		return nil, err
	}
	if err := v.validateSubject(name); err != nil {
		return nil, err
	}
	if r.imports() { // a chosen ID raises the mark of the whole context, for good
		if err := v.require(access.Admin, subject.Join(subject.Context(name), "")); err != nil {
			return nil, err
		}
	}
	p := &plan{name: name, config: v.effectiveConfig(name), subject: v.catalog.Subject(name), settings: v.catalog.SettingsEdition}
	sent, err := v.fillBlank(r, p.subject)
	if err != nil {
		return nil, err
	}
	if p.candidate, err = v.candidate(name, sent, !r.imports() && (r.Normalize || isTrue(p.config.Normalize))); err != nil {
		return nil, err
	}
	if !addsAnnotations(&p.config) || r.imports() {
		if p.existing, err = v.known(p, r); err != nil || p.existing != nil {
			return p, err
		}
	}
	if err := v.requireMode(name, r.imports()); err != nil {
		return nil, err
	}
	if r.imports() {
		return p, v.planImport(p, r)
	}
	return p, v.planVersion(p, r)
}

func (r *request) imports() bool { return r.ID != nil && *r.ID >= 0 }

// fillBlank gives a request without a text the latest version's, so that it changes only metadata or rules.
func (v *View) fillBlank(r *request, s *catalog.Subject) (api.Schema, error) {
	sent, latest := r.Schema, s.Latest()
	if !isBlank(sent.Text) || latest == nil || r.imports() || r.needsText {
		return sent, nil
	}
	content, err := v.content(latest.Entry)
	if err == nil {
		sent.Type, sent.Text, sent.References = content.Type, content.Text, content.References
	}
	return sent, err
}

// known returns the live version that already is what the request asks for, or nil.
func (v *View) known(p *plan, r *request) (*catalog.Version, error) {
	version, err := v.match(p.candidate, search{name: p.name, latestOnly: r.Version == api.Latest})
	switch {
	case err != nil, version == nil,
		r.imports() && *r.ID != version.Entry.ID(),
		r.Version > 0 && (!r.imports() || r.Version != int(version.Number)):
		return nil, err
	}
	return version, nil
}

func addsAnnotations(c *api.Config) bool {
	return c.DefaultMetadata != nil || c.OverrideMetadata != nil || c.DefaultRuleSet != nil || c.OverrideRuleSet != nil
}

// inherit gives the candidate the latest version's metadata and rules where it has none,
// between the config's defaults and overrides. It reports whether that may have changed anything.
func (v *View) inherit(c *candidate, name string, config *api.Config) (bool, error) {
	var previous api.Schema
	if latest := v.catalog.Subject(name).Latest(); latest != nil {
		content, err := v.content(latest.Entry)
		if err != nil {
			return false, err
		}
		previous = content.Schema
	}
	c.sent.Metadata = mergeMetadata(config.DefaultMetadata, cmp.Or(c.sent.Metadata, previous.Metadata), config.OverrideMetadata)
	c.sent.RuleSet = mergeRules(config.DefaultRuleSet, cmp.Or(c.sent.RuleSet, previous.RuleSet), config.OverrideRuleSet)
	return c.sent.Metadata != nil || c.sent.RuleSet != nil, nil
}

func (v *View) planVersion(p *plan, r *request) error {
	c := p.candidate
	annotated, err := v.inherit(c, p.name, &p.config)
	if err != nil {
		return err
	}
	if annotated && r.Version == 0 {
		if p.existing, err = v.known(p, r); err != nil || p.existing != nil {
			return err
		}
	}
	p.number = v.nextVersion(p.name)
	if _, numbered := property(c.sent.Metadata, versionProperty); numbered || r.Version != 0 {
		c.sent.Metadata = mergeMetadata(c.sent.Metadata, &api.Metadata{Properties: map[string]string{versionProperty: strconv.Itoa(p.number)}})
	}
	if err := v.validate(c, &p.config); err != nil {
		return err
	}
	p.setContent(c.printed())
	if p.judge, err = v.judge(p.subject, c, &p.config); err != nil {
		return err
	}
	if p.refusal, err = p.judge.enforce(); err != nil {
		return err
	}
	if (p.refusal == nil || r.Force) && r.Version > 0 && r.Version != p.number {
		return invalidSchema(fmt.Errorf("version %d is not one more than the previous version: the next is %d", r.Version, p.number))
	}
	return nil
}

// nextVersion skips a number that an imported schema refers to although its source had lost
// that version. Other content there would change what the imported ID means.
func (v *View) nextVersion(name string) int {
	number := v.catalog.Subject(name).NextVersion()
	for v.isReferenced(name, number, true, nil) {
		number++
	}
	return number
}

// validate holds a new schema to more than a stored one.
func (v *View) validate(c *candidate, config *api.Config) error {
	if err := v.read(c); err != nil {
		return err
	}
	if config.ValidateNewSchemas == nil || *config.ValidateNewSchemas {
		if c.flaw != nil {
			return c.flaw
		}
		if ref := c.links.deleted; ref.Name != "" {
			return invalidSchema(fmt.Errorf("the reference %q points at version %d of subject %q, which is deleted", ref.Name, ref.Version, ref.Subject))
		}
	}
	if isTrue(config.ValidateFields) && c.sent.Type == schema.JSON {
		for _, name := range topFields(c.schema) {
			if strings.HasPrefix(name, "$$") {
				return invalidSchema(fmt.Errorf("the property %q starts with $$, which validateFields forbids", name))
			}
		}
	}
	if config.ValidateRules == nil || *config.ValidateRules {
		return validateRules(c.sent.RuleSet)
	}
	return nil
}

// planImport keeps the text as it was sent, so that its GUID is the one it had before.
func (v *View) planImport(p *plan, r *request) error {
	c := p.candidate
	if err := v.read(c); err != nil {
		return err
	}
	content := c.sent
	if content.Type == schema.Protobuf && !isProtoText(&content) {
		content = c.printed()
	}
	if e := v.catalog.Entry(subject.Context(p.name), *r.ID); e != nil && e.Hash != identity(&content) {
		var err error
		if content, err = v.spelledAs(e, c); err != nil {
			return err
		}
	}
	p.setContent(content)
	if p.id, p.number = r.ID, r.Version; p.number <= 0 {
		p.number = p.subject.NextVersion()
	}
	return nil
}

// spelledAs returns the candidate's content with an entry's text if the two print alike, and otherwise in print.
func (v *View) spelledAs(e *catalog.Entry, c *candidate) (api.Schema, error) {
	printed := c.printed()
	if e.Purged() {
		return printed, nil
	}
	results, err := v.parseStored([]*catalog.Entry{e})
	if err != nil || results[0].err != nil || results[0].schema.Text() != printed.Text {
		return printed, err
	}
	stored, err := v.content(e)
	if err == nil {
		printed.Text = stored.Text
	}
	return printed, err
}

func (p *plan) setContent(content api.Schema) {
	p.content = content
	p.hash, p.guid = identity(&p.content), confluentGUID(&p.content)
}
