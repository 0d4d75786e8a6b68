package server

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/registryd/registryd"
)

// These answers are fixed. Confluent's clients and UIs call them to learn what they are talking to.
const (
	// confluentRelease is the release of the API that the server follows.
	confluentRelease = "8.1.0"
	clusterName      = "registryd"
)

func root(c *call) error { return c.send(http.StatusOK, []byte(`{}`)) }

func clusterID(c *call) error {
	return c.send(http.StatusOK, []byte(`{"scope":{"path":[],"clusters":{"kafka-cluster":"`+clusterName+`","schema-registry-cluster":"`+clusterName+`"}}}`))
}

func serverVersion(c *call) error {
	return c.send(http.StatusOK, []byte(`{"version":"`+confluentRelease+`","commitId":"`+clusterName+`"}`))
}

func deployment(c *call) error { return c.send(http.StatusOK, []byte(`{"attributes":[]}`)) }

// noAssociations makes serializers fall back to the topic's name as the subject.
func noAssociations(c *call) error { return c.send(http.StatusOK, []byte(`[]`)) }

func openAPI(c echo.Context) error {
	return c.Blob(http.StatusOK, "application/yaml", registryd.OpenAPI)
}
