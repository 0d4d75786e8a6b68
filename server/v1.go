package server

import (
	"bufio"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/registryd/registryd/api"
)

func diff(c *call) error {
	body, err := decode[api.DiffRequest](c)
	if err != nil {
		return err
	}
	v := c.registry.Recall(c.ctx(), c.caller)
	if len(body.Old.References)+len(body.New.References) > 0 { // or else the registry's state plays no part
		v = c.view()
	}
	report, err := v.Diff(body)
	return reply(c, report, err)
}

func checkBatch(c *call) error {
	batch, err := decode[api.Batch](c)
	if err != nil {
		return err
	}
	result, err := c.registry.Check(c.ctx(), c.caller, batch)
	return reply(c, result, err)
}

func pushBatch(c *call) error {
	batch, err := decode[api.Batch](c)
	if err != nil {
		return err
	}
	result, err := c.registry.Push(c.ctx(), c.caller, batch, c.flag("force"))
	return reply(c, result, err)
}

func history(c *call) error {
	entries, err := c.view().History(c.subject())
	return reply(c, entries, err)
}

func storedVersion(c *call) error {
	v, record, err := c.namedVersion()
	if err != nil {
		return err
	}
	stored, err := v.Stored(record)
	if err != nil {
		return err
	}
	return reply(c, stored[0], nil)
}

func changeFeed(c *call) error {
	after, err := c.number("after")
	if err != nil {
		return err
	}
	limit, err := c.number("limit")
	if err != nil {
		return err
	}
	feed, err := c.view().Feed(int64(max(after, 0)), limit)
	return reply(c, feed, err)
}

// export streams. A failure after the first bytes breaks the connection, and the missing last line shows it too.
func export(c *call) error {
	c.Response().Header()["Content-Type"] = jsonLines
	out := bufio.NewWriterSize(c.Response(), 64<<10)
	encoder := jsontext.NewEncoder(out, encoding)
	err := c.view().Export(func(line *api.ExportLine) error { return json.MarshalEncode(encoder, line) })
	if err == nil {
		return out.Flush()
	}
	if c.Response().Committed {
		c.server.log.Warn("an export broke off", "error", err)
		panic(http.ErrAbortHandler)
	}
	return err
}

func importLines(c *call) error {
	request, err := decode[api.ImportRequest](c)
	if err != nil {
		return err
	}
	result, err := c.registry.Import(c.ctx(), c.caller, request)
	return reply(c, result, err)
}
