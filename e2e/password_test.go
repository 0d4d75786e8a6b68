package e2e

import (
	"strings"
	"testing"

	"github.com/registryd/registryd/internal/bintest"
	"github.com/registryd/registryd/internal/testproc"
)

func TestNoErrorShowsTheDatabasePassword(t *testing.T) {
	t.Parallel()
	unused, err := testproc.FreeAddr()
	must(t, err)
	command := files{}.offline(t)
	for _, form := range []string{
		"postgres://u:PASSWORD@ADDRESS/db", "postgres://u@ADDRESS/db?password=PASSWORD", "postgres://u:PASSWORD%zz@ADDRESS/db",
		"postgres://u:PASSWORD@ADDRESS/db?sslmode=wrong", "mysql://u:PASSWORD@ADDRESS/db", "jdbc:postgresql://ADDRESS/db?password=PASSWORD",
		"user=u password=PASSWORD", "postgres:/u:PASSWORD@ADDRESS/db", "u:PASSWORD@ADDRESS/db", "postgres://ADDRESS/PASSWORD@ADDRESS/db",
	} {
		database := strings.NewReplacer("PASSWORD", password, "ADDRESS", unused).Replace(form)
		command.Env = []string{"REGISTRYD_DATABASE=" + database}
		for _, result := range []bintest.Result{
			command.Run(t, "serve", "--listen", "127.0.0.1:0").Want(2),
			command.Run(t, "serve", "--help").Want(0),
			command.Run(t, "serve", "--listen", "127.0.0.1:0", database).Want(2), // without its flag
		} {
			if output := result.Stdout + result.Stderr; strings.Contains(output, password) {
				t.Errorf("%s: %s", form, output)
			}
		}
	}
}
