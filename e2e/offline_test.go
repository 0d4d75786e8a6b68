package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/compat/report"
)

func TestCheckAgainstAFolder(t *testing.T) {
	t.Parallel()
	old := filepath.Join(shop.write(t, t.TempDir()), "schemas")
	c := shop.offline(t)
	wantOutcomes(t, c.Run(t, "check", "schemas", "--against", old, "-o", "json").Want(0), allOfShop(api.Unchanged))
	if text := c.Run(t, "check", "schemas", "--against", old).Want(0).Stdout; strings.Contains(text, ", ID ") {
		t.Errorf("an offline check shows IDs that no registry gave:\n%s", text)
	}
	shopBreaks.write(t, c.Dir)
	wantOutcomes(t, c.Run(t, "check", "schemas", "--against", old, "-o", "json").Want(1), allOfShop(api.Refused))
	c.Run(t, "check", "schemas", "--against", old, "--level", "NONE").Want(0, "6 new versions", "Warning:")
	c.Run(t, "check", "schemas/common/money.proto", "--against", old).Want(1, "1 refused")
	c.Run(t, "check", "schemas/types/address.avsc", "--subject", "addresses-value", "--against", old).Want(1, "addresses-value")
}

func TestAProtoFileThatMissesItsSubjectIsPointedOut(t *testing.T) {
	t.Parallel()
	c := files{
		"old/common/money.proto": proto("message Money { int64 cents = 1; }"),
		"old/bill.proto":         proto("message Bill { Money sum = 1; }", "common/money.proto"),
		"new/common/money.proto": proto("message Money { int32 cents = 1; }"),
		"new/order.proto":        proto("message Order {}", "bill.proto"),
		"new/bill.proto":         proto("message Bill {}"),
	}.offline(t)
	c.Run(t, "check", "new/common", "--against", "old").Want(0, `not judged against the subject "common/money.proto"`, "--root new.")
	c.Run(t, "check", "new/common", "--against", "old", "--root", "new").Want(1, "1 refused")
	c.Run(t, "check", "new/order.proto", "--against", "old").Want(0, `not judged against the subject "bill"`)
}

func TestLevelPicksTheDirection(t *testing.T) {
	t.Parallel()
	c := files{"old/n.avsc": avro("N", "n int"), "new/n.avsc": avro("N", "n long")}.offline(t)
	c.Run(t, "check", "new", "--against", "old").Want(0, "compatible under BACKWARD")
	c.Env = []string{"REGISTRYD_LEVEL=full", "REGISTRYD_AGAINST=old"}
	c.Run(t, "check", "new").Want(1, "new records read with version 1 (forward)")
}

func TestLenientPolicy(t *testing.T) {
	t.Parallel()
	c := files{
		"old/user.json": `{"type": "object", "properties": {"a": {"type": "string"}}}`,
		"new/user.json": `{"type": "object", "properties": {"a": {"type": "string"}, "b": {"type": "string"}}}`,
	}.offline(t)
	for _, command := range [][]string{{"diff", "old/user.json", "new/user.json"}, {"check", "new", "--against", "old"}} {
		c.Run(t, command...).Want(1)
		c.Run(t, append(command, "--lenient")...).Want(0)
	}
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("git is not installed")
	}
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %q: %v\n%s", args, err, output)
	}
	return string(output)
}

func TestCheckAgainstGit(t *testing.T) {
	t.Parallel()
	c := shop.offline(t)
	top := c.Dir
	c.Run(t, "check", "schemas", "--against", "git:HEAD").Want(2, "git repository")
	git(t, top, "init")
	git(t, top, "add", ".")
	git(t, top, "commit", "-m", "First")
	wantOutcomes(t, c.Run(t, "check", "schemas", "--against", "git:HEAD", "-o", "json").Want(0), allOfShop(api.Unchanged))

	shopBreaks.write(t, top)
	files{"new folder/n.avsc": avro("N", "n int")}.write(t, top)
	status := git(t, top, "status", "--porcelain")
	wantOutcomes(t, c.Run(t, "check", "schemas", "--against", "git:HEAD", "-o", "json").Want(1), allOfShop(api.Refused))
	c.Run(t, "check", "new folder", "--against", "git:HEAD").Want(0, "1 new subject")
	c.Run(t, "check", "schemas/a-order.avsc", "--root", "schemas", "--against", "git:HEAD").Want(1, "2 refused")
	c.Run(t, "check", "schemas", "--against", "git:nowhere").Want(2, `"nowhere"`, "git fetch")
	c.Run(t, "check", "schemas", "--against", "git:--output=x").Want(2, "does not know the revision")
	c.Dir = filepath.Join(top, "schemas", "types")
	c.Env = []string{"GIT_DIR=" + filepath.Join(top, ".git")} // as in a hook
	c.Run(t, "check", "address.avsc", "--subject", "other", "--against", "git:HEAD").Want(1, "1 refused")
	equal(t, git(t, top, "status", "--porcelain"), status)
}

func TestCheckAgainstGitJudgesASiblingThatIsNewlyReferredTo(t *testing.T) {
	t.Parallel()
	c := files{
		"order.avsc": avro("Order", "n int"), "address.avsc": avro("Address", "zip long"),
		"bill.proto": proto("message Bill {}"), "common/money.proto": proto("message Money { int64 cents = 1; }"),
		"item.json": `{"type": "number"}`,
	}.offline(t)
	git(t, c.Dir, "init")
	git(t, c.Dir, "add", ".")
	git(t, c.Dir, "commit", "-m", "First")
	files{
		"order.avsc": avro("Order", "n int", `to Address {"zip":0}`),
		"bill.proto": proto("message Bill { Money sum = 1; }", "common/money.proto"),
		"cart.json":  `{"type": "array", "items": {"$ref": "item.json"}}`,
	}.write(t, c.Dir)
	check := []string{"check", "order.avsc", "bill.proto", "cart.json", "--against", "git:HEAD"}
	c.Run(t, check...).Want(0, "3 unchanged", "1 new subject")
	files{
		"address.avsc":       avro("Address", "zip int"),
		"common/money.proto": proto("message Money { int32 cents = 1; }"),
		"item.json":          `{"type": "integer"}`,
	}.write(t, c.Dir)
	c.Run(t, check...).Want(1, "3 refused")
}

func TestDiffFollowsImportsOnEachSide(t *testing.T) {
	t.Parallel()
	c := files{}.offline(t)
	shop.write(t, filepath.Join(c.Dir, "old"))
	shopBreaks.write(t, shop.write(t, filepath.Join(c.Dir, "new")))
	files{"old/schemas/types/visit.avsc": avro("Visit", "at Address"), "new/schemas/types/visit.avsc": avro("Visit", "at Address")}.write(t, c.Dir)
	for name, culprit := range map[string]string{"types/visit.avsc": "city", "bill.proto": "cents", "cart.json": "count"} {
		answer := c.Run(t, "diff", "old/schemas/"+name, "new/schemas/"+name, "-o", "json").Want(1)
		change := decoded[report.Report](t, answer).Changes[0]
		if !strings.Contains(change.Path, culprit) || change.Witness == nil || change.Fix == "" {
			t.Errorf("%s: the first change is %+v", name, change)
		}
	}
}

func TestDiffReadsAPipe(t *testing.T) {
	t.Parallel()
	c := files{"n.avsc": avro("N", "n int")}.offline(t)
	c.Stdin = strings.NewReader(avro("N", "n long"))
	c.Run(t, "diff", "/dev/stdin", "n.avsc").Want(1, "N.n")
}

func TestReportFormats(t *testing.T) {
	t.Parallel()
	c := files{"old.avsc": avro("N", "a int", "n long"), "a, b/new.avsc": avro("N", "a int", "n int"), "bad.avsc": "{\n,"}.offline(t)
	diff := []string{"diff", "old.avsc", "a, b/new.avsc"}
	if plain := c.Run(t, diff...).Want(1, "a, b/new.avsc:3", "written as", "Fix:"); strings.Contains(plain.Stdout, "\x1b") {
		t.Errorf("a pipe got colour: %q", plain.Stdout)
	}
	c.Run(t, append(diff, "--color", "always")...).Want(1, "\x1b[31")
	c.Env = []string{"REGISTRYD_OUTPUT=github"}
	c.Run(t, diff...).Want(1, "::error file=a%2C b/new.avsc,line=3,title=incompatible%3A N.n::", "%0AFix: ")
	c.Run(t, "diff", "old.avsc", "bad.avsc").Want(2, "::error file=bad.avsc,line=2,col=1,")
}
