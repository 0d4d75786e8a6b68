package ui

import (
	"cmp"
	"math"
	"net/http"
	"strconv"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/subject"
)

const eventsPerPage = 50

var actionNames = map[api.Action]string{
	api.Registered: "registered", api.Forced: "forced in", api.Imported: "imported",
	api.SoftDeleted: "deleted", api.Purged: "deleted permanently",
	api.ConfigSet: "set config", api.ConfigDeleted: "cleared config", api.ModeSet: "set mode", api.ModeDeleted: "cleared mode",
	api.ContextDeleted: "deleted context", api.IDsReserved: "reserved IDs",
}

type activityView struct {
	Name          string
	Events        []event
	Newest, Older string
}

type event struct {
	api.Event
	Verb string
	// Link is empty if the subject or version is gone, or the event is a context's.
	Link string
}

func activity(r *request) error {
	page := activityView{Name: subject.Canonical(r.form.Get("name"))}
	from, err := strconv.ParseInt(r.form.Get("from"), 10, 64)
	if err != nil {
		from = math.MaxInt64
	} else {
		page.Newest = r.here("from", "")
	}
	feed, err := r.view.Recent(from, page.Name, eventsPerPage)
	if err != nil {
		return err
	}
	for _, change := range feed.Changes {
		e := event{Event: change, Verb: cmp.Or(actionNames[change.Action], string(change.Action))}
		if r.view.Holds(change.Subject, change.Version, change.ID) {
			e.Link = link("subject", "name", change.Subject, "version", change.Version)
		}
		page.Events = append(page.Events, e)
	}
	if feed.Next > 0 {
		page.Older = r.here("from", feed.Next)
	}
	return r.render(http.StatusOK, "activity", "Activity", page)
}
