package client

import (
	"context"
	"iter"
	"net/http"
	"slices"
	"strconv"

	"github.com/registryd/registryd/api"
)

// pageSize is the most that Confluent's paged calls return at once.
const pageSize = 1000

func versionSegment(version int) string {
	if version == api.Latest {
		return "latest"
	}
	return strconv.Itoa(version)
}

// Register adds a schema to a subject, or finds it there. Older registries answer with the ID alone.
// It takes [Normalize] and [Force].
func (c *Client) Register(ctx context.Context, subject string, r api.Registration, params ...Param) (api.Version, error) {
	return call[api.Version](ctx, c, request{http.MethodPost, []string{"subjects", subject, "versions"}, params, r})
}

// Lookup finds the version of a subject that holds a schema. It takes [Normalize] and [Deleted].
func (c *Client) Lookup(ctx context.Context, subject string, s api.Schema, params ...Param) (api.Version, error) {
	return call[api.Version](ctx, c, request{http.MethodPost, []string{"subjects", subject}, params, s})
}

// Compatibility says whether a subject would accept a schema. It takes [Normalize].
func (c *Client) Compatibility(ctx context.Context, subject string, s api.Schema, params ...Param) (api.Compatibility, error) {
	return c.compatibility(ctx, s, params, subject, "versions")
}

// CompatibilityWith judges a schema against one version, or [api.Latest]. It takes [Normalize].
func (c *Client) CompatibilityWith(ctx context.Context, subject string, version int, s api.Schema, params ...Param) (api.Compatibility, error) {
	return c.compatibility(ctx, s, params, subject, "versions", versionSegment(version))
}

func (c *Client) compatibility(ctx context.Context, s api.Schema, params []Param, path ...string) (api.Compatibility, error) {
	path = append([]string{"compatibility", "subjects"}, path...)
	params = append([]Param{{"verbose", "true"}}, params...)
	return call[api.Compatibility](ctx, c, request{http.MethodPost, path, params, s})
}

// SchemaByID asks the registry for a schema; [Client.Definition] is the cached way.
// It takes [Under].
func (c *Client) SchemaByID(ctx context.Context, id int, params ...Param) (api.Version, error) {
	v, err := call[api.Version](ctx, c, get(params, "schemas", "ids", strconv.Itoa(id)))
	v.ID = id
	return v, err
}

// SchemaByGUID asks the registry for a schema by its GUID.
func (c *Client) SchemaByGUID(ctx context.Context, guid GUID, params ...Param) (api.Version, error) {
	return call[api.Version](ctx, c, get(params, "schemas", "guids", guid.String()))
}

// VersionsByID lists the versions that hold an ID. It takes [Under] and [Deleted].
func (c *Client) VersionsByID(ctx context.Context, id int, params ...Param) ([]api.SubjectVersion, error) {
	return call[[]api.SubjectVersion](ctx, c, get(params, "schemas", "ids", strconv.Itoa(id), "versions"))
}

// Subjects lists the subjects. It takes [Prefix] and [Deleted].
func (c *Client) Subjects(ctx context.Context, params ...Param) ([]string, error) {
	return call[[]string](ctx, c, get(params, "subjects"))
}

// Versions lists a subject's version numbers. It takes [Deleted].
func (c *Client) Versions(ctx context.Context, subject string, params ...Param) ([]int, error) {
	return call[[]int](ctx, c, get(params, "subjects", subject, "versions"))
}

// Version returns one version of a subject, or [api.Latest]. It takes [Deleted].
func (c *Client) Version(ctx context.Context, subject string, version int, params ...Param) (api.Version, error) {
	return call[api.Version](ctx, c, get(params, "subjects", subject, "versions", versionSegment(version)))
}

// Schemas walks all versions by subject and version, a page at a time, and ends after an error.
// It takes [Prefix], [Deleted] and [LatestOnly].
func (c *Client) Schemas(ctx context.Context, params ...Param) iter.Seq2[api.Version, error] {
	return pages[api.Version](ctx, c, get(params, "schemas"))
}

// ReferencedBy lists the IDs of the schemas that refer to a version. It takes [Deleted].
func (c *Client) ReferencedBy(ctx context.Context, subject string, version int, params ...Param) ([]int, error) {
	var ids []int
	for id, err := range pages[int](ctx, c, get(params, "subjects", subject, "versions", versionSegment(version), "referencedby")) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// pages ends on an empty page and not on a short one, as a registry may be set to a lower maximum.
func pages[T any](ctx context.Context, c *Client, r request) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for offset := 0; ; {
			paged := r
			paged.params = slices.Concat(r.params, []Param{{"offset", strconv.Itoa(offset)}, {"limit", strconv.Itoa(pageSize)}})
			page, err := call[[]T](ctx, c, paged)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range page {
				if !yield(item, nil) {
					return
				}
			}
			if len(page) == 0 {
				return
			}
			offset += len(page)
		}
	}
}

// DeleteSubject soft-deletes a subject and returns its version numbers. It takes [Permanent].
func (c *Client) DeleteSubject(ctx context.Context, subject string, params ...Param) ([]int, error) {
	return call[[]int](ctx, c, request{http.MethodDelete, []string{"subjects", subject}, params, nil})
}

// DeleteVersion soft-deletes a version, or [api.Latest], and returns its number. It takes [Permanent].
func (c *Client) DeleteVersion(ctx context.Context, subject string, version int, params ...Param) (int, error) {
	return call[int](ctx, c, request{http.MethodDelete, []string{"subjects", subject, "versions", versionSegment(version)}, params, nil})
}

// Contexts lists the contexts: "." first, then each ".name".
func (c *Client) Contexts(ctx context.Context) ([]string, error) {
	return call[[]string](ctx, c, get(nil, "contexts"))
}

// DeleteContext removes an empty context.
func (c *Client) DeleteContext(ctx context.Context, name string) error {
	_, err := call[struct{}](ctx, c, request{http.MethodDelete, []string{"contexts", name}, nil, nil})
	return err
}

// settingPath addresses the config or mode of a subject, or of the default context if subject is "".
func settingPath(setting, subject string) []string {
	if subject == "" {
		return []string{setting}
	}
	return []string{setting, subject}
}

// Config returns the config of a subject, of a context (":.name:") or of the default context ("").
// It takes [DefaultToGlobal].
func (c *Client) Config(ctx context.Context, subject string, params ...Param) (api.Config, error) {
	return call[api.Config](ctx, c, get(params, settingPath("config", subject)...))
}

// SetConfig sets the fields that config gives. The level may be in either of its two fields.
func (c *Client) SetConfig(ctx context.Context, subject string, config api.Config) (api.Config, error) {
	if config.Compatibility == "" {
		config.Compatibility = config.Level
	}
	config.Level = ""
	return call[api.Config](ctx, c, request{http.MethodPut, settingPath("config", subject), nil, config})
}

// DeleteConfig removes a config and returns what it was.
func (c *Client) DeleteConfig(ctx context.Context, subject string) (api.Config, error) {
	return call[api.Config](ctx, c, request{http.MethodDelete, settingPath("config", subject), nil, nil})
}

// Mode returns the mode of a subject, of a context (":.name:") or of the default context ("").
// It takes [DefaultToGlobal].
func (c *Client) Mode(ctx context.Context, subject string, params ...Param) (api.Mode, error) {
	body, err := call[api.ModeBody](ctx, c, get(params, settingPath("mode", subject)...))
	return body.Mode, err
}

// SetMode sets a mode. It takes [Force].
func (c *Client) SetMode(ctx context.Context, subject string, mode api.Mode, params ...Param) error {
	_, err := call[api.ModeBody](ctx, c, request{http.MethodPut, settingPath("mode", subject), params, api.ModeBody{Mode: mode}})
	return err
}

// DeleteMode removes a mode and returns what it was.
func (c *Client) DeleteMode(ctx context.Context, subject string) (api.Mode, error) {
	body, err := call[api.ModeBody](ctx, c, request{http.MethodDelete, settingPath("mode", subject), nil, nil})
	return body.Mode, err
}
