package client

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/compat/report"
)

// The calls in this file are registryd's own. Other registries answer them with 404.

func v1(path ...string) []string { return append([]string{"api", "v1"}, path...) }

// Diff judges records written under one schema and read under another.
func (c *Client) Diff(ctx context.Context, r api.DiffRequest) (report.Report, error) {
	return call[report.Report](ctx, c, request{http.MethodPost, v1("diff"), nil, r})
}

// Check says what pushing a batch would do, and stores nothing.
func (c *Client) Check(ctx context.Context, batch api.Batch) (api.BatchResult, error) {
	return call[api.BatchResult](ctx, c, request{http.MethodPost, v1("check"), nil, batch})
}

// Push registers all of a batch or none of it. A refusal is a result, not an error. It takes [Force].
func (c *Client) Push(ctx context.Context, batch api.Batch, params ...Param) (api.BatchResult, error) {
	return call[api.BatchResult](ctx, c, request{http.MethodPost, v1("push"), params, batch})
}

// History lists a subject's versions, oldest first, each with its verdict.
func (c *Client) History(ctx context.Context, subject string, params ...Param) ([]api.HistoryEntry, error) {
	return call[[]api.HistoryEntry](ctx, c, get(params, v1("subjects", subject, "history")...))
}

// StoredVersion returns a version, or [api.Latest], with its author and source text. It takes [Deleted].
func (c *Client) StoredVersion(ctx context.Context, subject string, version int, params ...Param) (api.StoredVersion, error) {
	return call[api.StoredVersion](ctx, c, get(params, v1("subjects", subject, "versions", versionSegment(version))...))
}

// Changes returns the writes after a revision. A limit of 0 leaves the number to the registry.
func (c *Client) Changes(ctx context.Context, after int64, limit int) (api.Feed, error) {
	params := []Param{{"after", strconv.FormatInt(after, 10)}}
	if limit > 0 {
		params = append(params, Param{"limit", strconv.Itoa(limit)})
	}
	return call[api.Feed](ctx, c, get(params, v1("changes")...))
}

// Export streams the whole registry as JSON Lines of [api.ExportLine]. The caller closes the stream.
// The client's timeout applies to each read and not to the whole.
func (c *Client) Export(ctx context.Context) (io.ReadCloser, error) {
	var export io.ReadCloser
	err := c.send(ctx, get(nil, v1("export")...), func(r *reply) error {
		r.deadline.Stop()
		export = stream{r, c.timeout}
		return nil
	})
	return export, err
}

type stream struct {
	*reply
	timeout time.Duration
}

func (s stream) Read(p []byte) (int, error) {
	s.deadline.Reset(s.timeout)
	defer s.deadline.Stop()
	return s.body.Read(p)
}

// Import stores a run of an export's lines, all or none. Conflicts are a result, not an error.
func (c *Client) Import(ctx context.Context, r api.ImportRequest) (api.ImportResult, error) {
	return call[api.ImportResult](ctx, c, request{http.MethodPost, v1("import"), nil, r})
}
