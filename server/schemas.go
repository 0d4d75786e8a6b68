package server

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/registry"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
)

func listTypes(c *call) error {
	return reply(c, []schema.Type{schema.JSON, schema.Protobuf, schema.Avro}, nil)
}

func listSchemas(c *call) error {
	page, err := c.page(maxPage)
	if err != nil {
		return err
	}
	records, err := c.view().Schemas(registry.SchemaQuery{
		Prefix: c.query("subjectPrefix"), Deleted: c.flag("deleted"), LatestOnly: c.flag("latestOnly"),
		Aliases: c.flag("aliases"), RuleType: c.query("ruleType"), Page: page,
	})
	if err != nil {
		return err
	}
	size := 0
	for i := range records {
		size += len(records[i].Fields) + len(records[i].Subject) + 256
	}
	body := append(make([]byte, 0, size), '[')
	for i := range records {
		if i > 0 {
			body = append(body, ',')
		}
		body = appendRecord(body, &records[i], wholeVersion, 0)
	}
	return c.send(http.StatusOK, append(body, ']'))
}

func (c *call) id() (int, error) {
	id, err := strconv.ParseInt(c.Param("id"), 10, 32)
	if err != nil {
		return 0, echo.ErrNotFound
	}
	return int(id), nil
}

// byID answers from memory if it can, and asks the database before it says that an ID is unknown.
func (c *call) byID() (*registry.View, registry.Record, error) {
	id, err := c.id()
	if err != nil {
		return nil, registry.Record{}, err
	}
	hint := c.query("subject")
	if !c.flag("fetchMaxId") {
		v := c.registry.Recall(c.ctx(), c.caller)
		if record, err := v.ByID(id, hint); err == nil && v.IsFinal(&record, hint) {
			c.stale = v.Stale
			return v, record, nil
		}
	}
	v := c.view()
	record, err := v.ByID(id, hint)
	return v, record, err
}

func getByID(c *call) error {
	v, record, err := c.byID()
	if err != nil {
		return err
	}
	maxID := 0
	if c.flag("fetchMaxId") {
		maxID = v.MaxID(&record)
	}
	return c.sendRecord(v, record, wholeVersion&^withID, maxID)
}

func getTextByID(c *call) error {
	v, record, err := c.byID()
	if err != nil {
		return err
	}
	return c.sendText(v, record)
}

func (c *call) holders() ([]api.SubjectVersion, error) {
	id, err := c.id()
	if err != nil {
		return nil, err
	}
	page, err := c.page(0)
	if err != nil {
		return nil, err
	}
	return c.view().Holders(id, c.query("subject"), c.flag("deleted"), page)
}

func versionsOfID(c *call) error {
	holders, err := c.holders()
	return reply(c, holders, err)
}

func subjectsOfID(c *call) error {
	holders, err := c.holders()
	names := make([]string, len(holders))
	for i, holder := range holders {
		names[i] = holder.Subject
	}
	return reply(c, names, err)
}

func getByGUID(c *call) error {
	guid, context := unescape(c.Param("guid")), subject.Context(c.query("subject"))
	v := c.registry.Recall(c.ctx(), c.caller)
	record, err := v.ByGUIDIn(context, guid)
	if c.stale = v.Stale; err != nil || len(record.References) > 0 && subject.Context(record.Subject) != context {
		v = c.view()
		if record, err = v.ByGUIDIn(context, guid); err != nil {
			return err
		}
	}
	return c.sendRecord(v, record, withState, 0)
}

func idsOfGUID(c *call) error {
	ids, err := c.view().IDsOfGUID(unescape(c.Param("guid")))
	return reply(c, ids, err)
}
