package server

import (
	"mime"
	"strconv"
	"strings"
)

// These are header values, shared so that a reply allocates none.
var (
	confluentV1 = []string{"application/vnd.schemaregistry.v1+json"}
	confluent   = []string{"application/vnd.schemaregistry+json"}
	plainJSON   = []string{"application/json"}
	jsonLines   = []string{"application/jsonl"}
)

var acceptable = map[string][]string{
	"": confluentV1, "*/*": confluentV1, "application/*": confluentV1,
	confluentV1[0]: confluentV1, confluent[0]: confluent, plainJSON[0]: plainJSON, jsonLines[0]: plainJSON,
}

// negotiate picks the reply's content type from an Accept header.
func negotiate(accept string) (best []string, ok bool) {
	if best, ok = acceptable[accept]; ok {
		return best, true
	}
	bestQuality := 0.0
	for offer := range strings.SplitSeq(accept, ",") {
		name, parameters, _ := mime.ParseMediaType(offer)
		quality, err := strconv.ParseFloat(parameters["q"], 64)
		if err != nil {
			quality = 1
		}
		if mediaType := acceptable[name]; name != "" && mediaType != nil && quality > bestQuality {
			best, bestQuality = mediaType, quality
		}
	}
	return best, best != nil
}

// isReadable reports whether a body of that content type is read as JSON.
func isReadable(contentType string) bool {
	name, _, _ := strings.Cut(contentType, ";")
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "", confluentV1[0], confluent[0], plainJSON[0], "application/octet-stream":
		return true
	}
	return false
}
