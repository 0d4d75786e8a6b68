package ui_test

import (
	"context"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of each page: light, dark and narrow")

// tab is a tab of headless Chromium on a site.
type tab struct {
	t      *testing.T
	ctx    context.Context
	origin string
}

func openTab(t *testing.T, s *site) *tab {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("chromium is not on PATH, so the pages were not tried in a browser")
	} else if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewServer(s)
	t.Cleanup(web.Close)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := &tab{t, ctx, web.URL}
	b.resize(wide)
	return b
}

const wide, narrow = 1360, 375

func (b *tab) resize(width int64) { b.do(chromedp.EmulateViewport(width, 760)) }

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func evaluate[T any](b *tab, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script))
	if err != nil {
		b.t.Fatalf("%s: %v", script, err)
	}
	return value
}

// load runs steps that lead to another page, and waits for it.
func (b *tab) load(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if _, err := chromedp.RunResponse(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) visit(path string) { b.load(chromedp.Navigate(b.origin + path)) }

func (b *tab) follow(selector string) {
	b.t.Helper()
	if !evaluate[bool](b, fmt.Sprintf("!!document.querySelector(%q)", selector)) {
		b.t.Fatalf("nothing matches %s in: %s", selector, evaluate[string](b, "document.body.innerText"))
	}
	b.load(chromedp.Click(chromedp.CSS(selector)))
}

func (b *tab) fill(name, value string) {
	evaluate[string](b, fmt.Sprintf("document.querySelector('main [name=%s]').value = %q", name, value))
}

// shows checks the page's text, and that it fits a phone.
func (b *tab) shows(name string, phrases ...string) {
	b.t.Helper()
	text := strings.Join(strings.Fields(evaluate[string](b, "document.body.textContent")), " ")
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			b.t.Errorf("%s lacks %q: %s", name, phrase, text)
		}
	}
	b.picture(name+"-light", "light")
	b.picture(name+"-dark", "dark")
	b.resize(narrow)
	if width := evaluate[int](b, "document.documentElement.scrollWidth"); width > narrow {
		b.t.Errorf("%s is %d pixels wide on a screen of %d", name, width, narrow)
	}
	b.picture(name+"-narrow", "light")
	b.resize(wide)
}

func (b *tab) picture(name, scheme string) {
	if *screenshots == "" {
		return
	}
	must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	}))
	if err := os.WriteFile(filepath.Join(*screenshots, name+".png"), must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100))), 0o644); err != nil {
		b.t.Fatal(err)
	}
}

func TestEveryPageInABrowser(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := openTab(t, s)
	console := chromedp.Console(b.ctx)

	b.visit("/")
	b.shows("empty", "No subjects yet", "registryd push")
	told := s.shop()
	b.visit("/")
	b.shows("subjects", "orders-value", "Protobuf", "JSON Schema", "migration-required")
	for _, story := range told {
		walk(b, &story)
	}
	b.follow(`.bar a[href="/ui/activity"]`)
	b.shows("activity", "forced in", "checkout-ci", "FULL_TRANSITIVE")

	background := "getComputedStyle(document.body).backgroundColor"
	before := evaluate[string](b, background)
	b.do(chromedp.Click(chromedp.CSS("#theme")))
	b.visit("/ui/")
	if evaluate[string](b, background) == before {
		t.Error("the chosen theme did not last to the next page")
	}

	const end = "the walk is over"
	evaluate[bool](b, fmt.Sprintf("console.log(%q), true", end))
	for message, err := range console {
		if err != nil {
			t.Fatal(err)
		}
		if message.Text == end {
			break
		}
		t.Errorf("console: %s (%s)", message, message.URL)
	}
}

func walk(b *tab, s *story) {
	prefix := strings.ToLower(string(s.format)) + "-"
	b.load(chromedp.KeyEvent("/\b" + s.field + "\r")) // the driver types the slash even though the page takes it
	b.shows(prefix+"search", s.subject, "1 found")
	b.follow(".subjects .name")
	b.shows(prefix+"fields", s.field, s.doc, "v"+s.last()+" reading v1: incompatible", "v2 reading v1: compatible")
	b.follow(`.tabs a[href*="tab=source"]`)
	b.shows(prefix+"source", s.field)
	b.follow(".timeline .judged")
	b.shows(prefix+"compare", "incompatible", "Written with v", "Fix", "The record's bytes")

	b.visit("/ui/try?name=" + s.subject)
	latest := evaluate[string](b, "document.getElementById('new').value")
	edited := strings.Replace(latest, s.tryEdit[0], s.tryEdit[1], 1)
	b.fill("new", edited)
	b.load(chromedp.Focus(chromedp.CSS("#new")), chromedp.KeyEvent("\r", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	b.shows(prefix+"try", "This would be refused", "incompatible", "Fix")
	selected := evaluate[string](b, `document.querySelector("[data-line]").click();
		((e) => e.value.slice(e.selectionStart, e.selectionEnd))(document.getElementById("new"))`)
	if !strings.Contains(selected, s.tryEdit[1]) {
		b.t.Errorf("the change's line selects %q", selected)
	}

	if s.references == nil {
		b.follow(`.bar a[href="/ui/try"]`)
		b.fill("old", latest)
		b.fill("new", edited)
		b.fill("format", string(s.format))
		b.follow(".editor .primary")
		b.shows(prefix+"pair", "incompatible", "Written with the old schema")
	}

	b.follow(`.bar a[href="/ui/decode"]`)
	b.fill("record", s.record())
	b.follow(".editor .primary")
	b.shows(prefix+"decode", s.subject+" v1", s.value)
}
