package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/registryd/registryd/cmd/registryd/internal/render"
)

const followInterval = time.Second

type changesCommand struct {
	After  int64 `placeholder:"REVISION" help:"Only the changes after this revision."`
	Follow bool  `short:"f" help:"Keep waiting for more."`
	listFlags
	registryFlags
}

func (changesCommand) Help() string {
	return `Changes are listed oldest first. JSON output is one object on each line.

Examples:

    registryd changes
    registryd changes --after 120 --follow --output json`
}

func (k changesCommand) Run(ctx context.Context, c *console) error {
	registry, err := k.connect()
	if err != nil {
		return err
	}
	for after := k.After; ctx.Err() == nil; {
		feed, err := registry.Changes(ctx, after, 0)
		if err != nil && ctx.Err() == nil {
			if after > k.After {
				return fmt.Errorf("%w\nto go on from here, use --after %d", err, after)
			}
			return err
		}
		for _, event := range feed.Changes {
			if !k.json() {
				render.Event(c.out, event)
			} else if err := json.NewEncoder(c.out).Encode(event); err != nil {
				return err
			}
		}
		if feed.Next > after {
			after = feed.Next
			continue
		}
		if err := c.out.Flush(); err != nil || !k.Follow {
			return cmp.Or(err, ctx.Err())
		}
		select {
		case <-ctx.Done():
		case <-time.After(followInterval):
		}
	}
	if k.Follow {
		return nil
	}
	return ctx.Err()
}
