package server

import (
	"net/http"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/registry"
)

func getConfig(c *call) error {
	config, err := c.view().Config(c.subject(), c.flag("defaultToGlobal"))
	return reply(c, config, err)
}

func setConfig(c *call) error {
	patch, err := decode[registry.ConfigPatch](c)
	if err != nil {
		return err
	}
	config, err := c.registry.SetConfig(c.ctx(), c.caller, c.subject(), patch)
	return reply(c, config, err)
}

func deleteConfig(c *call) error {
	previous, err := c.registry.DeleteConfig(c.ctx(), c.caller, c.subject())
	return reply(c, previous, err)
}

func getMode(c *call) error {
	mode, err := c.view().Mode(c.subject(), c.flag("defaultToGlobal"))
	return reply(c, api.ModeBody{Mode: mode}, err)
}

func setMode(c *call) error {
	body, err := decode[api.ModeBody](c)
	if err != nil {
		return err
	}
	return reply(c, body, c.registry.SetMode(c.ctx(), c.caller, c.subject(), body.Mode, c.flag("force")))
}

func deleteMode(c *call) error {
	previous, err := c.registry.DeleteMode(c.ctx(), c.caller, c.subject(), c.flag("recursive"))
	return reply(c, api.ModeBody{Mode: previous}, err)
}

func listContexts(c *call) error {
	page, err := c.page(0)
	if err != nil {
		return err
	}
	return reply(c, c.view().Contexts(c.query("contextPrefix"), page), nil)
}

func deleteContext(c *call) error {
	context, err := parseContext(unescape(c.Param("context")))
	if err != nil {
		return err
	}
	if err := c.registry.DeleteContext(c.ctx(), c.caller, context); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}
