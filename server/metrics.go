package server

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// route is a method and a path pattern. Labels come only from these and from statuses,
// so they are bounded, and name no subject and no caller.
type route struct{ method, path string }

// unknownRoute stands for every request that matches no route.
var unknownRoute = route{"other", "other"}

var durationBuckets = []float64{.0001, .00025, .001, .0025, .01, .025, .1, .25, 1, 2.5, 10}

type metrics struct {
	handler http.Handler
	// routes makes a route's series on first use, so that those never called are not listed.
	routes map[route]func() *routeMetrics
}

type routeMetrics struct {
	duration prometheus.Observer
	byStatus *prometheus.CounterVec
	// ok is the commonest of byStatus, which is then not looked up.
	ok prometheus.Counter
}

func newMetrics(s *Server) *metrics {
	all := prometheus.NewRegistry()
	all.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(all)
	s.addGauges(factory)
	requests := factory.NewCounterVec(prometheus.CounterOpts{
		Name: "registryd_requests_total", Help: "Requests answered.",
	}, []string{"method", "route", "status"})
	durations := factory.NewHistogramVec(prometheus.HistogramOpts{
		Name: "registryd_request_duration_seconds", Help: "Time from a request's headers to its reply.", Buckets: durationBuckets,
	}, []string{"method", "route"})

	m := &metrics{handler: promhttp.HandlerFor(all, promhttp.HandlerOpts{DisableCompression: true}), routes: map[route]func() *routeMetrics{}}
	add := func(r route) {
		m.routes[r] = sync.OnceValue(func() *routeMetrics {
			labels := prometheus.Labels{"method": r.method, "route": r.path}
			byStatus := requests.MustCurryWith(labels)
			return &routeMetrics{durations.With(labels), byStatus, byStatus.WithLabelValues("200")}
		})
	}
	add(unknownRoute)
	for _, r := range s.echo.Routes() {
		add(route{r.Method, r.Path})
	}
	return m
}

func (s *Server) addGauges(factory promauto.Factory) {
	gauge := func(name, help string, value func() float64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Namespace: "registryd", Name: name, Help: help}, value)
	}
	status := s.registry.Status
	gauge("database_up", "0 while the database is away and the node answers from memory.", func() float64 { return oneIf(!status().DatabaseAway) })
	gauge("revision", "The last write that this node knows of.", func() float64 { return float64(status().Revision) })
	gauge("subjects", "Subjects, soft-deleted ones included.", func() float64 { return float64(status().Subjects) })
	gauge("ids", "IDs that are taken.", func() float64 { return float64(status().IDs) })
	gauge("cache_bytes", "The estimated size of the cached texts and parsed schemas.", func() float64 { return float64(status().CachedBytes) })
	gauge("heavy_requests", "Large requests being worked on.", func() float64 { return float64(s.heavy.underWay.Load()) })
	gauge("heavy_bytes", "The bodies of large requests, waiting ones included.", func() float64 { return float64(s.heavy.bytes.Load()) })
	if s.tokens != nil {
		gauge("tokens", "Tokens in force.", func() float64 { return float64(s.tokens.Load().Len()) })
		gauge("token_file_ok", "0 while the token file cannot be reloaded.", func() float64 { return oneIf(!s.tokens.broken.Load()) })
	}
	if s.certificate != nil {
		gauge("certificate_files_ok", "0 while the TLS certificate cannot be reloaded.", func() float64 { return oneIf(!s.certificate.broken.Load()) })
		gauge("certificate_expiry_timestamp_seconds", "When the TLS certificate in force expires.", func() float64 {
			return float64(s.certificate.Load().Leaf.NotAfter.Unix())
		})
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func (m *metrics) count(r route, status int, took time.Duration) {
	get, known := m.routes[r]
	if !known {
		get = m.routes[unknownRoute]
	}
	series := get()
	series.duration.Observe(took.Seconds())
	if status == http.StatusOK {
		series.ok.Inc()
	} else {
		series.byStatus.WithLabelValues(strconv.Itoa(status)).Inc()
	}
}

func (s *Server) serveMetrics(c echo.Context) error {
	s.metrics.handler.ServeHTTP(c.Response(), c.Request())
	return nil
}
