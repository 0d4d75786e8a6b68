package server

import (
	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/registry"
	"github.com/registryd/registryd/internal/subject"
)

// maxPage is the default and the highest limit of the listings that Confluent caps.
const maxPage = 1000

func listSubjects(c *call) error {
	page, err := c.page(0)
	if err != nil {
		return err
	}
	prefix := subject.AnyContext
	if c.QueryParams().Has("subjectPrefix") {
		prefix = c.query("subjectPrefix")
	}
	return reply(c, c.view().Subjects(prefix, c.show(), page), nil)
}

func listVersions(c *call) error {
	page, err := c.page(0)
	if err != nil {
		return err
	}
	versions, err := c.view().Versions(c.subject(), c.show(), c.flag("deletedAsNegative"), page)
	return reply(c, versions, err)
}

func register(c *call) error {
	body, err := decode[api.Registration](c)
	if err != nil {
		return err
	}
	options := registry.RegisterOptions{Normalize: c.flag("normalize"), Force: c.flag("force")}
	record, stale, err := c.registry.Register(c.ctx(), c.caller, c.subject(), body, options)
	if err != nil {
		return err
	}
	c.stale = stale
	return c.sendRecord(c.registry.Recall(c.ctx(), c.caller), record, withID|withVersion, 0)
}

func lookup(c *call) error {
	body, err := decode[api.Registration](c)
	if err != nil {
		return err
	}
	v := c.view()
	record, err := v.Lookup(c.subject(), body.Schema, c.flag("normalize"), c.flag("deleted"))
	if err != nil {
		return err
	}
	shown := wholeVersion
	if !record.Deleted {
		shown &^= withState
	}
	return c.sendRecord(v, record, shown, 0)
}

// namedVersion returns the version in the request's path.
func (c *call) namedVersion() (*registry.View, registry.Record, error) {
	number, err := c.version()
	if err != nil {
		return nil, registry.Record{}, err
	}
	v := c.view()
	record, err := v.Version(c.subject(), number, c.flag("deleted"))
	return v, record, err
}

func getVersion(c *call) error {
	v, record, err := c.namedVersion()
	if err != nil {
		return err
	}
	return c.sendRecord(v, record, wholeVersion, 0)
}

func getVersionText(c *call) error {
	v, record, err := c.namedVersion()
	if err != nil {
		return err
	}
	return c.sendText(v, record)
}

func versionWithMetadata(c *call) error {
	keys, values := c.QueryParams()["key"], c.QueryParams()["value"]
	properties := map[string]string{}
	for i := range min(len(keys), len(values)) {
		properties[keys[i]] = values[i]
	}
	v := c.view()
	record, err := v.WithProperties(c.subject(), properties, c.flag("deleted"))
	if err != nil {
		return err
	}
	return c.sendRecord(v, record, wholeVersion, 0)
}

func referencedBy(c *call) error {
	number, err := c.version()
	if err != nil {
		return err
	}
	page, err := c.page(maxPage)
	if err != nil {
		return err
	}
	ids, err := c.view().ReferencedBy(c.subject(), number, c.flag("deleted"), page)
	return reply(c, ids, err)
}

func deleteSubject(c *call) error {
	numbers, err := c.registry.DeleteSubject(c.ctx(), c.caller, c.subject(), c.flag("permanent"))
	return reply(c, numbers, err)
}

func deleteVersion(c *call) error {
	number, err := c.version()
	if err != nil {
		return err
	}
	number, err = c.registry.DeleteVersion(c.ctx(), c.caller, c.subject(), number, c.flag("permanent"))
	return reply(c, number, err)
}

func testCompatibility(c *call) (err error) {
	number := registry.AsRegistration
	if c.Param("version") != "" {
		if number, err = c.version(); err != nil {
			return err
		}
	}
	body, err := decode[api.Registration](c)
	if err != nil {
		return err
	}
	answer, err := c.view().Compatible(c.subject(), number, body.Schema, c.flag("normalize"), c.flag("verbose"))
	return reply(c, answer, err)
}
