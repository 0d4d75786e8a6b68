// Package registryd is a schema registry. This package only embeds the description of its
// HTTP interface: the Go library is package client, and the program is cmd/registryd.
package registryd

import _ "embed"

// OpenAPI is openapi.yaml, which the server also serves.
//
//go:embed openapi.yaml
var OpenAPI []byte
