package e2e

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/registryd/registryd/internal/bintest"
	"github.com/registryd/registryd/internal/pgtest"
)

func waitUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}

// replyTo returns a reply's status and body, such as "200 ok", or the error.
func replyTo(method, url, body string) string {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return err.Error()
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(text))
}

func TestServeRefusesUnsafeOrBadSettingsBeforeItTouchesAnything(t *testing.T) {
	t.Parallel()
	command := files{"empty": "", "broken": "{"}.offline(t)
	for flags, phrase := range map[string]string{
		"--listen 192.0.2.1:1":                "--allow-anonymous",
		"--auth-file missing":                 "missing",
		"--auth-file empty":                   "registryd token",
		"--auth-file broken":                  "line 1",
		"--auth-file empty --allow-anonymous": "contradict",
		"--tls-cert broken":                   "--tls-key",
		"--tls-cert broken --tls-key broken":  "PEM",
		"--max-name-length 2700":              "2500 at most",
		"--max-heavy-requests 0":              "more than 0",
		"--max-body-bytes lots":               "10MB",
		"--log-level loud":                    "--log-level",
	} {
		command.Run(t, append([]string{"serve", "--listen", "127.0.0.1:0"}, strings.Fields(flags)...)...).Want(2, phrase)
	}
	if made, _ := filepath.Glob(filepath.Join(command.Dir, "registryd.db*")); len(made) > 0 {
		t.Errorf("it made %v", made)
	}
}

// selfSigned returns a certificate for the loopback address, and its key.
func selfSigned(t *testing.T) (cert, key string) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certBytes, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	keyBytes, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certBytes})), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyBytes}))
}

func TestTokensAndCertificatesChangeWithoutARestart(t *testing.T) {
	t.Parallel()
	oldCert, oldKey := selfSigned(t)
	newCert, newKey := selfSigned(t)
	command := files{"cert": oldCert, "key": oldKey, "old-ca": oldCert, "new-ca": newCert, "orders-value.avsc": `"int"`, "other.avsc": `"int"`}.offline(t)
	makeToken := func(args ...string) string {
		return strings.TrimSpace(command.Run(t, append([]string{"token", "--auth-file", "tokens"}, args...)...).Want(0).Stdout)
	}
	ci := makeToken("orders-ci", "--write", "orders-")
	node := command.Serve(t, "registryd.db", "--auth-file", "tokens", "--tls-cert", "cert", "--tls-key", "key", "--log-format", "json", "--log-level", "debug")
	as := func(token, authority string, args ...string) bintest.Result {
		return command.Run(t, append(args, "--url", "https://"+node.Addr, "--token", token, "--ca-cert", authority)...)
	}
	as("", "old-ca", "subjects").Want(2, "needs a token")
	as(ci, "old-ca", "push", "other.avsc").Want(2, "lacks the write right")
	as(ci, "old-ca", "push", "orders-value.avsc").Want(0)

	auditor := makeToken("auditor", "--read", "*")
	waitUntil(t, "the new token works", func() bool { return as(auditor, "old-ca", "subjects").Code == 0 })
	as(auditor, "old-ca", "changes").Want(0, "orders-ci")
	text, err := os.ReadFile(filepath.Join(command.Dir, "tokens"))
	must(t, err)
	files{"tokens": strings.Replace(string(text), `{"name":"orders-ci"`, "#", 1), "cert": newCert}.write(t, command.Dir)
	waitUntil(t, "the revoked token fails", func() bool { return strings.Contains(as(ci, "old-ca", "subjects").Stderr, "revoked") })

	waitUntil(t, "the certificate without its key is reported", func() bool { return strings.Contains(node.Log(), "does not match") })
	as(auditor, "old-ca", "subjects").Want(0)
	files{"key": newKey}.write(t, command.Dir)
	waitUntil(t, "the new certificate is served", func() bool { return strings.Contains(node.Log(), "reloaded the TLS certificate") })
	as(auditor, "new-ca", "subjects").Want(0, "orders-value")

	if code := node.Stop(); code != 0 || !strings.Contains(node.Log(), `"caller":"orders-ci"`) {
		t.Errorf("it exited with %d and logged:\n%s", code, node.Log())
	}
	for line := range strings.Lines(node.Log()) {
		if !json.Valid([]byte(line)) || strings.Contains(line, ci) || strings.Contains(line, auditor) {
			t.Errorf("this line is not JSON or holds a token: %s", line)
		}
	}
}

func TestEachLimitFollowsItsFlag(t *testing.T) {
	t.Parallel()
	node := bintest.Serve(t, pgtest.URL(t), "--max-body-bytes", "1kB", "--max-schema-bytes", "20",
		"--max-depth", "5", "--max-references", "1", "--max-name-length", "2500")
	var longest string // random, so that Postgres cannot compress it
	for len(longest) < 2500 {
		longest += rand.Text()[:25]
	}
	const reference = `{"name":"a","subject":"a","version":1}`
	for _, c := range []struct{ subject, body, status, phrase string }{
		{longest, `{"schema":"\"int\""}`, "200", `"id":1`},
		{":." + longest[:2496] + ":s", `{"schema":"\"int\""}`, "200", `"id":1`},
		{longest + "x", `{"schema":"\"int\""}`, "422", "name length limit of 2500"},
		{"s", strings.Repeat(" ", 1001), "413", "body size limit of 1000"},
		{"s", `{"schema":"                \"int\""}`, "422", "schema size limit of 20"},
		{"s", `{"schema":"[[[[[[]]]]]]"}`, "422", "limit of 5"},
		{"s", `{"schema":"\"int\"","references":[` + reference + "," + reference + `]}`, "422", "reference limit of 1"},
	} {
		if got := replyTo("POST", node.URL+"/subjects/"+c.subject+"/versions", c.body); !strings.HasPrefix(got, c.status) || !strings.Contains(got, c.phrase) {
			t.Errorf("got %s, want %s with %q", got, c.status, c.phrase)
		}
	}
}

// halfSent starts a registration that the node has begun to read, and returns the function that ends it.
func halfSent(t *testing.T, node *bintest.Node) (finish func() string) {
	const body = `{"schema":"\"int\""}`
	conn, err := net.Dial("tcp", node.Addr)
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	fmt.Fprintf(conn, "POST /subjects/late/versions HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(body))
	replies := bufio.NewReader(conn)
	_, err = replies.ReadString('\n')
	must(t, err)
	return func() string {
		fmt.Fprint(conn, body)
		text, _ := io.ReadAll(replies)
		return string(text)
	}
}

func TestSIGTERMDrains(t *testing.T) {
	t.Parallel()
	node := bintest.Serve(t, filepath.Join(t.TempDir(), "registryd.db"), "--drain-delay", "1s")
	finish, exited := halfSent(t, node), make(chan int, 1)
	go func() { exited <- node.Stop() }()
	waitUntil(t, "readiness fails", func() bool { return replyTo("GET", node.URL+"/readyz", "") == "503 draining\n" })
	if got := replyTo("GET", node.URL+"/subjects", ""); got != "200 []" {
		t.Errorf("during the delay: %s", got)
	}
	waitUntil(t, "the port closes", func() bool { return strings.Contains(replyTo("GET", node.URL+"/healthz", ""), "refused") })
	if got, code := finish(), <-exited; !strings.Contains(got, "200 OK") || code != 0 {
		t.Fatalf("it exited with %d after the reply %s", code, got)
	}
	node.Start()
	node.Command("").Run(t, "subjects").Want(0, "late")
}

func TestDrainingEndsAtItsTimeout(t *testing.T) {
	t.Parallel()
	node := bintest.Serve(t, filepath.Join(t.TempDir(), "registryd.db"), "--drain-timeout", "100ms")
	halfSent(t, node)
	if code := node.Stop(); code != 0 || !strings.Contains(node.Log(), "cutting off") {
		t.Errorf("it exited with %d and logged:\n%s", code, node.Log())
	}
}

const password = "hunter2"

func TestANodeStaysReadyAndKeepsItsPasswordWhileTheDatabaseIsAway(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	database, err := url.Parse(cluster.URL)
	must(t, err)
	database.User = url.UserPassword(database.User.Username(), password)
	node := bintest.Serve(t, database.String(), "--log-level", "debug")
	cluster.Crash()
	waitUntil(t, "the metric falls", func() bool {
		return strings.Contains(replyTo("GET", node.URL+"/metrics", ""), "registryd_database_up 0")
	})
	write, ready := replyTo("POST", node.URL+"/subjects/s/versions", `{"schema":"\"int\""}`), replyTo("GET", node.URL+"/readyz", "")
	if !strings.HasPrefix(write, "503") || !strings.HasPrefix(ready, "200") || strings.Contains(write+ready+node.Log(), password) {
		t.Errorf("a write got %s, the probe %s, and the log is:\n%s", write, ready, node.Log())
	}
}
