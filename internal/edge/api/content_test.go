package api_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

// withTemplate starts a shop that has shipped.liquid and no mail server, and returns the way to edit that file.
func withTemplate(t *testing.T) (c *client, edit func(source string)) {
	folder := t.TempDir()
	edit = func(source string) {
		require.NoError(t, os.WriteFile(filepath.Join(folder, "shipped.liquid"), []byte(source), 0o600))
	}
	edit("Your order {{ order }} has shipped.")
	return start(t, servicetest.Options{NoWork: true, Env: servicetest.Env{"SENDONCE_TEMPLATES": folder}}), edit
}

func templated(template string, data notice.Data) notice.Notice {
	return notice.Notice{ID: "a", To: servicetest.Phone(1), Template: template, Data: data}
}

func TestWhatTheSettingsLackIsRefusedByName(t *testing.T) {
	c, _ := withTemplate(t)
	for _, lack := range []struct {
		offer        notice.Notice
		field, names string
	}{
		{templated("delayed", `{"order": 1042}`), "template", "delayed"},
		{templated("shipped", ""), "data", "order"},
		{templated("shipped", `{"order": " "}`), "data", "order"},
		{notice.Notice{ID: "a", Email: "ann@example.com", Text: "Shipped"}, "email", "SENDONCE_SMTP_URL"},
	} {
		require.Contains(t, c.offer(lack.offer).problem(422, lack.field), lack.names)
		require.Equal(t, []int{422, 422}, c.batchStatuses(lack.offer, lack.offer))
	}
	require.Zero(t, c.stored())

	// The text may well arrive, so the lack of a mail server must not refuse it.
	c.offer(notice.Notice{ID: "a", To: servicetest.Phone(1), Email: "ann@example.com", Text: "Shipped"}).record(201)
}

func TestARepeatOutlivesItsTemplate(t *testing.T) {
	c, edit := withTemplate(t)
	offer := templated("shipped", `{"order": 1042}`)
	first := c.offer(offer).record(201)
	require.Equal(t, "Your order 1042 has shipped.", first.Text)
	require.Equal(t, 1, first.Segments)

	edit("Order {{ order }} is on its way.")
	c.offer(templated("shipped", `{"order": 1043}`)).problem(409, "id")
	for _, source := range []string{"Order {{ order }} is on its way.", "{{ carrier }} has it.", "{% if"} {
		edit(source)
		require.Equal(t, first.Text, c.offer(offer).record(200).Text, source)
		require.Equal(t, []int{200}, c.batchStatuses(offer), source)
	}
}
