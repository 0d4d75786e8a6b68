package server

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/registryd/registryd/internal/registry"
	"github.com/registryd/registryd/storage"
)

func TestMetricsCountByRouteAndStayBounded(t *testing.T) {
	n := start(t, Config{Database: storage.Memory})
	series := func(from, to int) int {
		for i := from; i < to; i++ {
			n.register(fmt.Sprint("s", i), `"int"`).ok()
			n.do(fmt.Sprint("GET /schemas/ids/", 100+i)).fails(40403)
			n.do(fmt.Sprint("GET /nowhere/", i)).fails(404)
			n.do(fmt.Sprint("METHOD", i, " /subjects")).fails(405)
			n.do("GET /metrics").ok()
		}
		return strings.Count(n.do("GET /metrics").body, "\nregistryd_")
	}
	if first, later := series(0, 1), series(1, 20); first != later {
		t.Errorf("the series grew from %d to %d", first, later)
	}
	n.do("GET /metrics").says(
		`registryd_requests_total{method="POST",route="/subjects/:subject/versions",status="200"} 20`,
		`registryd_requests_total{method="GET",route="/schemas/ids/:id",status="404"} 20`,
		`registryd_requests_total{method="other",route="other",status="405"} 20`,
		`registryd_request_duration_seconds_count{method="GET",route="/schemas/ids/:id"} 20`,
		"registryd_subjects 20\n", "registryd_ids 1\n", "registryd_revision 20\n", "registryd_database_up 1\n", "go_goroutines")
}

func TestAPanicIsLoggedAndGivesItsTurnBack(t *testing.T) {
	var log strings.Builder
	n := start(t, Config{Database: storage.Memory, MaxHeavyRequests: 1, Registry: registry.Options{Log: slog.New(slog.NewTextHandler(&log, nil))}})
	n.server.echo.POST("/broken", func(echo.Context) error { panic("the cause") })
	n.do(registerS, padded(2*lightBody)).ok()
	if log.Len() > 0 {
		t.Errorf("an ordinary request logged %s", &log)
	}
	if n.do("POST /broken", padded(2*lightBody)).fails(500); !strings.Contains(log.String(), `panic="the cause"`) {
		t.Errorf("the log is %s", &log)
	}
	n.do(registerS, padded(2*lightBody)).ok()
}

func TestOnlyABrowserIsSentToThePages(t *testing.T) {
	n := start(t, Config{Database: storage.Memory})
	for _, accept := range []string{"", "*/*", "application/json", "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2"} {
		n.with("Accept", accept).do("GET /").is(`{}`)
	}
	sent := n.with("Accept", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8").do("GET /")
	if sent.status != http.StatusFound || sent.header.Get("Location") != "/ui/" {
		t.Errorf("got %d %v", sent.status, sent.header)
	}
}
