package e2e

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hamba/avro/v2/ocf"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/bintest"
	"github.com/registryd/registryd/schema"
)

var (
	storedOrder   = avro("Order", "id int", "legacy string")
	migratedOrder = avro("Order", "id long", `currency string "EUR"`)
)

// orderContainer is a container file of n orders that another library wrote.
func orderContainer(t *testing.T, n int) string {
	var file bytes.Buffer
	w, err := ocf.NewEncoder(storedOrder, &file, ocf.WithCodec(ocf.Snappy), ocf.WithMetadata(map[string][]byte{"owner": []byte("shop")}))
	must(t, err)
	for i := range n {
		must(t, w.Encode(map[string]any{"id": i, "legacy": "x"}))
	}
	must(t, w.Close())
	return file.String()
}

func contentOf(t *testing.T, c bintest.Command, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(c.Dir, name))
	must(t, err)
	return string(data)
}

func wantOnlyFiles(t *testing.T, c bintest.Command, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(c.Dir)
	must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	equal(t, names, want)
}

func piping(c bintest.Command, input string) bintest.Command {
	c.Stdin = strings.NewReader(input)
	return c
}

// streamed returns a record as kcat writes it.
func streamed(frame client.Frame, body string) string {
	record := append(frame.Append(nil), body...)
	return string(append(binary.BigEndian.AppendUint32(nil, uint32(len(record))), record...))
}

const streamedTombstone = "\xff\xff\xff\xff"

func TestMigrateAContainer(t *testing.T) {
	t.Parallel()
	c := files{"my orders.AVRO": orderContainer(t, 3), "new.avsc": migratedOrder}.offline(t)
	must(t, os.Chmod(filepath.Join(c.Dir, "my orders.AVRO"), 0o600))
	c.Run(t, "migrate", "--to", "new.avsc", "--dry-run", "my orders.AVRO", "out.avro").Want(0, "Order.legacy", "Lossy", "dry run")
	wantOnlyFiles(t, c, "my orders.AVRO", "new.avsc")

	c.Run(t, "migrate", "--to", "new.avsc", "my orders.AVRO", "out.avro", "--metadata", "job=a=b;c").Want(0, "Lossy", "Migrated 3 records", "9 B of records", "15 B of records")
	r, err := ocf.NewDecoder(strings.NewReader(contentOf(t, c, "out.avro")))
	must(t, err)
	m := r.Metadata()
	equal(t, fmt.Sprintf("%s %s %s", m["avro.codec"], m["owner"], m["job"]), "snappy shop a=b;c")
	info, err := os.Stat(filepath.Join(c.Dir, "out.avro"))
	must(t, err)
	equal(t, info.Mode().Perm(), 0o600)
	const want = `{"id":0,"currency":"EUR"}` + "\n" + `{"id":1,"currency":"EUR"}` + "\n" + `{"id":2,"currency":"EUR"}` + "\n"
	equal(t, c.Run(t, "decode", "out.avro").Want(0).Stdout, want)

	piped := piping(c, orderContainer(t, 3)).Run(t, "migrate", "--to", "new.avsc", "--codec", "zstandard", "-o", "json", "-", "-").Want(0, "zstandard", `"records": 3`)
	equal(t, piping(c, piped.Stdout).Run(t, "decode").Want(0).Stdout, want)
}

func TestAFailedMigrationHarmsNothing(t *testing.T) {
	t.Parallel()
	orders := orderContainer(t, 250)
	c := files{
		"in.avro": orders, "cut.avro": orders[:len(orders)-20], "empty.avro": "", "out.avro": "precious",
		"new.avsc": migratedOrder, "bad.avsc": avro("Order", "id int", "total long"),
	}.offline(t)
	must(t, os.Symlink("in.avro", filepath.Join(c.Dir, "soft")))
	must(t, os.Link(filepath.Join(c.Dir, "in.avro"), filepath.Join(c.Dir, "hard")))

	c.Run(t, "migrate", "--to", "bad.avsc", "in.avro", "out.avro").Want(1, "Order.total", "A record that breaks", "Refused")
	c.Run(t, "migrate", "--to", "new.avsc", "cut.avro", "out.avro").Want(2, "cut.avro: block 3", "record 201", "cut off")
	c.Run(t, "migrate", "--to", "new.avsc", "new.avsc", "out.avro").Want(2, "neither an Avro container file nor framed records")
	c.Run(t, "migrate", "--to", "new.avsc", "empty.avro", "out.avro").Want(2, "empty.avro is empty")
	c.Run(t, "migrate", "--to", "new.avsc", "in.avro", ".").Want(2, "not a regular file")
	c.Run(t, "migrate", "--to", "new.avsc", "in.avro").Want(2, "name the file to write")
	for _, same := range []string{"in.avro", "./in.avro", "soft", "hard"} {
		c.Run(t, "migrate", "--to", "new.avsc", "in.avro", same).Want(2, "the same file")
	}
	redirected, err := os.Open(filepath.Join(c.Dir, "in.avro"))
	must(t, err)
	defer redirected.Close()
	bintest.Command{Dir: c.Dir, Stdin: redirected}.Run(t, "migrate", "--to", "new.avsc", "-", "in.avro").Want(2, "the same file")

	equal(t, contentOf(t, c, "in.avro"), orders)
	equal(t, contentOf(t, c, "out.avro"), "precious")
	wantOnlyFiles(t, c, "bad.avsc", "cut.avro", "empty.avro", "hard", "in.avro", "new.avsc", "out.avro", "soft")
}

func TestAnInterruptedMigrationLeavesNoFile(t *testing.T) {
	t.Parallel()
	c := files{"new.avsc": migratedOrder}.offline(t)
	cmd := exec.Command(bintest.Path(t), "migrate", "--url", "unset", "--to", "new.avsc", "-", "out.avro")
	var log bytes.Buffer
	cmd.Dir, cmd.Stderr = c.Dir, &log
	pipe, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	defer pipe.Close()
	fmt.Fprint(pipe, orderContainer(t, 3))
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		if entries, _ := os.ReadDir(c.Dir); len(entries) > 1 {
			break
		} else if time.Now().After(deadline) {
			t.Fatal("no output was begun")
		}
	}
	must(t, cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(log.String(), "interrupted") {
		t.Fatalf("%v: %s", err, &log)
	}
	wantOnlyFiles(t, c, "new.avsc")
}

func TestMigrateAStreamWithMixedIDs(t *testing.T) {
	t.Parallel()
	s := newSite(t, files{"order.avsc": migratedOrder})
	s.register(t, "orders-value", api.Schema{Text: storedOrder})
	s.register(t, "orders-value", api.Schema{Text: avro("Order", "id int")})
	s.register(t, "other", api.Schema{Text: avro("Order", "id string")})
	guid := func() client.Frame {
		parsed, err := client.ParseGUID(s.latest(t, "orders-value").GUID)
		must(t, err)
		return client.Frame{GUID: parsed}
	}
	id := func(n int) client.Frame { return client.Frame{ID: n} }
	mixed := strings.Repeat(streamed(id(1), "\x02\x02x")+streamedTombstone+streamed(id(2), "\x04")+streamed(guid(), "\x06"), 20_000)
	files{"in.bin": mixed}.write(t, s.Dir)

	s.Run(t, "migrate", "--to", "order.avsc", "--subject", "orders-value", "in.bin", "out.bin").Want(2, "is not a version", "registryd push")
	equal(t, s.latest(t, "orders-value").Version, 2)
	s.register(t, "orders-value", api.Schema{Text: migratedOrder})
	want := strings.Repeat(streamed(id(4), "\x02\x06EUR")+streamedTombstone+streamed(id(4), "\x04\x06EUR")+streamed(guid(), "\x06\x06EUR"), 20_000)
	for _, to := range []string{"order.avsc", "orders-value", "orders-value@3", "orders-value@latest"} {
		s.Run(t, "migrate", "--to", to, "--subject", "orders-value", "in.bin", "out.bin").
			Want(0, "From schema 1 to version 3 of orders-value (ID 4)", "From schema 2", "60000 records and 20000 tombstones")
		if contentOf(t, s.Command, "out.bin") != want {
			t.Fatalf("--to %s wrote other bytes", to)
		}
	}

	migrating := func(tail string, flags ...string) bintest.Result {
		return piping(s.Command, mixed+tail).Run(t, append([]string{"migrate", "--to", "orders-value", "-", "bad.bin"}, flags...)...)
	}
	where := fmt.Sprintf("record 80001 at byte %d", len(mixed))
	migrating(streamed(id(3), "\x02x")).Want(1, "From schema 3", "A record that breaks")
	migrating(streamed(id(3), "\x02x"), "--dry-run").Want(1, "From schema 1", "From schema 3")
	migrating(streamed(id(9), "")).Want(2, where, "unknown schema ID 9")
	migrating(streamed(id(1), "\x02\x7e")).Want(2, where, "written with schema 1", "truncated")
	migrating(streamed(id(1), "\x02\x02x")[:9]).Want(2, where, "cut off")
	migrating("\x00\x00\x00\x02{}").Want(2, where, "magic byte")
	migrating("\x7f\x00\x00\x00").Want(2, where, "larger than the limit")
	wantOnlyFiles(t, s.Command, "in.bin", "order.avsc", "out.bin")
}

// sameJSON compares lines of JSON, with numbers as they are spelled.
func sameJSON(t *testing.T, got, want string) {
	t.Helper()
	values := func(text string) (all []any) {
		for line := range strings.Lines(text) {
			decoder := json.NewDecoder(strings.NewReader(line))
			decoder.UseNumber()
			var value any
			must(t, decoder.Decode(&value))
			all = append(all, value)
		}
		return all
	}
	equal(t, values(got), values(want))
}

func TestEncodeMigrateAndDecodeInEachFormat(t *testing.T) {
	t.Parallel()
	for _, format := range []struct {
		schemaType                   schema.Type
		old, new, record, afterwards string
		flags                        []string
	}{
		{
			schema.Avro, avro("Order", "id long"), migratedOrder,
			`{"id":9223372036854775807}`, `{"id":9223372036854775807,"currency":"EUR"}`, nil,
		},
		{
			schema.Protobuf, proto("message Order { int64 id = 1; }\nmessage Other {}"), proto("message Other {}\nmessage Order { int64 id = 1; }"),
			`{"id":"9223372036854775807"}`, `{"id":"9223372036854775807"}`, []string{"--message", "shop.Order"},
		},
		{
			schema.JSON, `{"type":"object","properties":{"id":{"type":"integer"}},"additionalProperties":false}`,
			`{"type":"object","properties":{"id":{"type":"integer"},"currency":{"type":"string","default":"EUR"}},"required":["currency"],"additionalProperties":false}`,
			`{"id":9223372036854775807}`, `{"id":9223372036854775807,"currency":"EUR"}`, nil,
		},
	} {
		t.Run(string(format.schemaType), func(t *testing.T) {
			t.Parallel()
			lines := format.record + "\nnull\n" + format.record + "\n"
			s := newSite(t, files{"in.jsonl": lines, "saved.JSONL": "\ufeff" + strings.ReplaceAll(lines, "\n", " \r\n\r\n")})
			s.register(t, ":.dev:orders", api.Schema{Type: format.schemaType, Text: format.old})
			s.register(t, ":.dev:orders", api.Schema{Type: format.schemaType, Text: format.new})
			encode := append([]string{"encode", "--schema", ":.dev:orders@1"}, format.flags...)

			s.Run(t, append(encode, "in.jsonl", "old.bin")...).Want(0)
			equal(t, s.Run(t, append(encode, "saved.JSONL")...).Want(0).Stdout, contentOf(t, s.Command, "old.bin"))
			sameJSON(t, s.Run(t, "decode", "--context", "dev", "old.bin").Want(0).Stdout, lines)
			s.Run(t, "migrate", "--to", ":.dev:orders", "old.bin", "new.bin").Want(0, "migration-required", "2 records and 1 tombstone")
			migrated := `{"id":2,"value":` + format.afterwards + "}\n"
			sameJSON(t, s.Run(t, "decode", "--context", "dev", "--ids", "new.bin").Want(0).Stdout, migrated+"null\n"+migrated)

			for _, as := range []string{"hex", "base64"} {
				one := piping(s.Command, format.record).Run(t, append(encode, "--as", as)...).Want(0).Stdout
				sameJSON(t, s.Run(t, "decode", "--context", "dev", "--"+as, one).Want(0).Stdout, format.record)
			}
			piping(s.Command, lines+"\n"+`{"id":[]}`).Run(t, append(encode, "-", "bad.bin")...).Want(2, "standard input:5:", "id")
			wantOnlyFiles(t, s.Command, "in.jsonl", "new.bin", "old.bin", "saved.JSONL")
		})
	}
}

func TestALenientMigrationStillValidatesEachDocument(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.register(t, "open", api.Schema{Type: schema.JSON, Text: `{"type":"object"}`})
	s.register(t, "typed", api.Schema{Type: schema.JSON, Text: `{"type":"object","properties":{"n":{"type":"integer"}}}`})
	migrating := func(doc string, flags ...string) bintest.Result {
		return piping(s.Command, streamed(client.Frame{ID: 1}, doc)).Run(t, append([]string{"migrate", "--to", "typed", "-", "-"}, flags...)...)
	}
	migrating(`{"n":1}`).Want(1, "Refused")
	equal(t, migrating(`{"n":1}`, "--lenient").Want(0).Stdout, streamed(client.Frame{ID: 2}, `{"n":1}`))
	migrating(`{"n":"one"}`, "--lenient").Want(2, "record 1 at byte 0")
}

func TestAnAvroSchemaOfPlainBytesIsFramedWithoutALength(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.register(t, "blob", api.Schema{Text: `"bytes"`})
	s.register(t, "text", api.Schema{Text: `"string"`})
	bare, sized := streamed(client.Frame{ID: 1}, "hi"), streamed(client.Frame{ID: 2}, "\x04hi")
	equal(t, piping(s.Command, `"hi"`).Run(t, "encode", "--schema", "blob").Want(0).Stdout, bare)
	equal(t, s.Run(t, "decode", "--hex", "0x00 00 00 00 01 68 69").Want(0).Stdout, "\"hi\"\n")
	equal(t, piping(s.Command, bare+sized).Run(t, "migrate", "--to", "text", "-", "-").Want(0).Stdout, sized+sized)
	equal(t, piping(s.Command, bare+sized).Run(t, "migrate", "--to", "blob", "-", "-").Want(0).Stdout, bare+bare)
}

func TestEncodeLooksUpAFileWithWhatItRefersTo(t *testing.T) {
	t.Parallel()
	s := newSite(t, files{"order.avsc": avro("Order", "total Money"), "money.avsc": avro("Money", "cents long")})
	s.Run(t, "push", ".").Want(0)
	s.register(t, "money", api.Schema{Text: avro("Money", "cents long", "scale int 2")})
	equal(t, piping(s.Command, `{"total":{"cents":7}}`).Run(t, "encode", "--schema", "order.avsc", "--as", "hex").Want(0).Stdout, "00000000020e\n")
}
