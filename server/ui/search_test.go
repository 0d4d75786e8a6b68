package ui_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// search waits until the index is whole.
func (s *site) search(fields ...string) page {
	for {
		if p := s.get("/ui/", fields...); !strings.Contains(p.Body.String(), "may be incomplete") {
			return p
		}
	}
}

func TestSearch(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	told := s.shop()
	s.register("Заказы", record("Other"))
	guid := regexp.MustCompile(`GUID (\S{36})`).FindStringSubmatch(s.get("/ui/subject", "name", "orders-value", "version", "2").text())[1]
	for query, want := range map[string][]string{
		"SHIPMENTS":           {"1 found", "shipments-value"},
		"зАКАЗ":               {"1 found"},
		"orders.line":         {"1 found", "orders-value shop.orders.Line"},
		"Scan":                {"1 found", "shipments-value"},
		"postcode":            {"1 found", "customers-value postcode"},
		"reason":              {"1 found", ":.staging:refunds-value reason"},
		itoa(told[1].firstID): {fmt.Sprintf("shipments-value ID %d is v1", told[1].firstID)},
		strings.ToUpper(guid): {"1 found", "orders-value ID 3 is v2"},
		"absent":              {"0 found", "No subject matches"},
	} {
		s.search("q", query).says(want...)
	}
	if text := s.search("q", "order").text(); strings.Index(text, "orders-value") > strings.Index(text, ":.staging:refunds-value") {
		t.Errorf("a match in a field comes before one in a subject's name: %s", text)
	}
	s.search("format", "PROTOBUF").says("1 found", "shipments-value Protobuf BACKWARD v3")

	s.call(http.MethodDelete, "/subjects/shipments-value", nil)
	s.search("q", "Scan").says("0 found")
	s.search("q", "Scan", "deleted", "on").says("shipments-value deleted")
	s.search("q", itoa(told[1].firstID)).says("shipments-value deleted")
}

func TestSearchFollowsTheLatestVersion(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var writers sync.WaitGroup
	for _, name := range []string{"a", "b", "c"} {
		writers.Go(func() {
			for i := range 10 {
				s.register(name, record("R", fmt.Sprintf("%s_%d", name, i)))
				s.search("q", fmt.Sprintf("%s_%d", name, i)).says("1 found")
				s.search("q", fmt.Sprintf("%s_%d", name, i-1)).says("0 found")
			}
		})
	}
	writers.Wait()
	s.call(http.MethodDelete, "/subjects/a/versions/10", nil)
	s.search("q", "a_8").says("1 found")
}
