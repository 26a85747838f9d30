package optout_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/optout"
)

func TestRepliesAreReadAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	stop, start := gateway.KeywordStop, gateway.KeywordStart
	for want, texts := range map[optout.Reading][]string{
		{Keyword: stop, Obeyed: true}: {"STOP", " stop\r\n", "STOPALL", "Unsubscribe", "cancel", "End", "quit", "revoke", "OPTOUT"},
		{Keyword: stop}: {
			"Stop.", "STOP!!!", "“Stop”", "S T O P", "ＳＴＯＰ", "st\u200bop", "Stop 🛑", "STOP STOP", "stop all", "opt out", "Opt-Out", "Arrêt",
			"stop please", "Please stop", "pls stop, thanks", "unsubscribe me", "Stop texting me", "Don’t text me again", "no more texts",
			"please stop sending me these messages", "I want to opt out", "STOP\n\nSent from my iPhone", "Cancel, please", "Stop it!",
			"Take me off your list", "remove me from this list", "Wrong number. Stop texting me", "unsub", "remove", "STOP. Wrong number",
			"Stop Acme", "Stop -Sam", "STOP 12345", "STOP12345", "please stop sending text reminders", "Please stop texting me, thanks. John",
			"Unsubscribe me please, thank you very much", "I never ordered this. STOP", "Stop. At once!", "Who is this? Do not text me again.",
			"Hi, stop texting me", "Thanks for the parcel but no more texts. Please stop sending these", "Unsubscribe at once",
			"BAJA", "PARAR", "CANCELAR", "No más mensajes", "STOP por favor", "Baja, por favor", "No me envíen más mensajes",
			"Stop merci", "STOP SVP", "Arrêtez", "Désabonner", "Ne m'envoyez plus de SMS, merci",
			"Stopp bitte", "Abmelden", "Keine SMS mehr", "Bitte keine Nachrichten mehr!", "Stop grazie", "Basta", "Non scrivetemi più",
			"SAIR", "Não quero mais receber mensagens", "Pare de me mandar SMS", "Afmelden aub", "Geen berichten meer", "Uitschrijven graag",
			"Can you stop texting me?", "I don't want these texts", "I do not want any more messages from you", "Could you please remove me from your list",
			"No more please", "Lose my number", "Why are you texting me? STOP IT", "STOPPP", "For the last time stop texting me",
			"Ya no quiero recibir mensajes", "Borren mi número", "Dejen de molestar", "Cancelar suscripción",
			"Je ne souhaite plus recevoir de SMS", "Merci de me désinscrire", "Je souhaite me désabonner", "Supprimez mon numéro",
			"Bitte keine SMS mehr schicken", "Ich möchte keine SMS mehr erhalten", "Hören Sie auf, mir zu schreiben", "Bitte löschen Sie meine Nummer",
			"Non voglio più ricevere messaggi", "Smettetela di mandarmi messaggi", "Cancellate il mio numero", "Annulla iscrizione",
			"Remova meu número", "Cancelar inscrição", "Stuur mij geen berichten meer", "Meld me af", "Verwijder mijn nummer",
			`I said "please stop texting me now"`, "“Stop sending me all of this rubbish” - John", `My answer is "I never ordered this. STOP"`,
			`"Your order has shipped" no. STOP. "Track it here" no`, "Stop het", "Stop de berichten maar", "Stop het in godsnaam", "Stop de sms in de nacht",
			"Dont ever text me again", "I no longer wish to be contacted", "I'd like to unsubscribe", "I’d like to opt out", "I would like to stop these texts",
			"I want to stop receiving these messages", "I got my package please stop texting me", "You have the wrong number please stop",
			"Please don't text me anymore thanks Sam", "Please remove me from your list thanks John", "Remove my number from your system",
			"Got it thanks STOP", "Thanks for the parcel STOP", "Acme STOP", "STOP AT ONCE", "STOP?", "No texts", "Got it. No texts please.", "Don't send me texts anymore",
			"I got your text please stop texting me", "No enviar más mensajes", "No quiero recibir más sus mensajes", "Por favor no me envíen más mensajes de texto",
			"Merci de ne plus m'envoyer de SMS", "Ne plus envoyer de SMS", "Je ne souhaite plus être contacté", "Je ne veux plus recevoir de SMS de votre part", "Plus de SMS",
			"Ich möchte diese Nachrichten nicht mehr erhalten", "Bitte nicht mehr schreiben", "Bitte keine SMS mehr an diese Nummer", "Danke. Bitte keine SMS.",
			"Non voglio più ricevere questi messaggi", "Non inviare più SMS", "Não quero mais receber essas mensagens", "Não enviem mais mensagens",
			"Ik wil deze berichten niet meer ontvangen", "Ik wil geen sms meer", "You need to stop texting me", "I didn't order this stop texting me",
			"No texts, email me instead", "Please no texts, I pay for them", "No texts. Email only", "No SMS, email only please", "No notifications please. I get emails",
			"Je ne souhaite plus recevoir de message", "Keine SMS senden bitte", "Keine weiteren SMS erhalten", "Keine SMS, nur Email bitte", "Remove me please?", "Je veux plus de sms",
		},
		{Keyword: start, Obeyed: true}:            {"START", "Unstop "},
		{Keyword: start, Obeyed: true, Yes: true}: {"Yes"},
		{Keyword: start}:                          {"start.", "start please", "opt in"},
		{PossibleStop: true}: {
			"Can I cancel?", "cancel my order", "don't stop", "Doy de baja el pedido?", "We have got to STOP at the depot", "Leave it at the bus stop",
			"stop by at 5", "Stop at the gate", "please stop in after six", "Please don't stop texting me", "wrong number", "the end", "Ring twice, stop outside",
			"I no longer need it, cancel", "Don't text me before nine", "Can you cancel?", "Can you stop by at 5?", "Could you stop the delivery?",
			"Quiero cancelar", "Laissez-le à l'arrêt de bus", "how do I unsubscribe?", "sotp", "Don't send me anything else",
			"Stop het pakket maar in de brievenbus", "Stop 'm maar onder de mat aub", "Stop bij de buren", `You wrote "Reply STOP to opt out of texts", how?`,
			"No text, no email, where is my order?", "No notifications. Did it ship?", "Still nothing. No message, no parcel", "No SMS?", "Cancel?",
			"Keine SMS, keine Mail, wo ist mein Paket?", "Ich habe keine SMS mehr bekommen", "Plus de SMS ? Où est mon colis ?", "I got no more messages",
			"Why did you stop texting me?", "I don't want to stop receiving these messages", "Never stop texting me", "Leave it at the bus STOP", "The driver didn't STOP",
			"LEAVE IT BY THE SHOP NEAR MY STOP", "Can the driver please stop by at 5", "Your order has shipped. To opt out reply STOP", "What if I stop getting messages",
			"Niet meer sturen", "I don't need these any more", "Ya no los necesito", "Je n'en veux plus, ne recommencez plus", "Non mi servono più", "Não preciso mais",
			"Why did the tracking just stop?", "If nobody is home just stop", "Can the driver please stop, I'm home all day", "Sorry I didn't mean to say STOP",
			"I accidentally sent STOP", "The driver didn't even STOP", "Deliver to the shop called One STOP", "Will I stop getting texts if I change my number?",
			"I never asked you to stop texting me", "No need to stop texting me", "Please don't just stop texting me",
			"Ich möchte keine Nachrichten mehr verpassen", "Ik wil geen berichten meer mislopen", "My phone may stop receiving texts tomorrow",
			"Your order 1042 has shipped. To stop receiving messages, reply STOP. Where is it?", "👍 “Your order has shipped. Reply STOP to stop receiving texts”",
			"Gracias “Tu pedido ha salido. Para darte de baja responde STOP”", "Ihr Paket kommt. Antworten Sie mit STOP", "Votre colis est parti. Sinon répondez STOP",
		},
		{}: {
			"", "👍", "help", "thanks", "ok", "no", "no thanks", "Yes please", "nonstop", "weekend", "Stopped raining", "When does it start?", "Fine", "Gracias",
			"I don't want this parcel", "Déjalo en la portería", "Bitte beim Nachbarn abgeben", "Bij de buren afgeven aub",
			"Liked “Your order has shipped. STOP to opt out”", "A aimé « Votre colis est parti. STOP au 36111 »",
			"Reacted 👍 to “Your order has shipped. To opt out: STOP”", `👍 to "Your order has shipped. To opt out: STOP"`, "Gefällt mir: „Ihr Paket kommt. Abmelden: STOP“",
		},
	} {
		for _, text := range texts {
			assert.Equal(t, want, optout.Reader{}.Read(gateway.Reply{Text: text}), "%q", text)
		}
	}
	assert.Equal(t, optout.Reading{Keyword: stop, Obeyed: true}, optout.Reader{}.Read(gateway.Reply{Text: "PAUSA", Keyword: stop}))
	assert.True(t, optout.Reader{}.Read(gateway.Reply{Text: "Yes!", Keyword: start}).Yes)
	assert.Zero(t, optout.Reader{}.Read(gateway.Reply{Text: "HELP", Keyword: gateway.KeywordHelp}))
}

func TestAShopAddsWordsOfItsOwn(t *testing.T) {
	t.Parallel()
	reader := optout.NewReader([]string{"Avsluta", "nie chcę SMS", "配信停止", "(.*)", "СТОП"})
	for _, text := range []string{"AVSLUTA", "avsluta, please!", "Nie chce sms", "配信停止", "стоп.", "Stop please"} {
		assert.Equal(t, gateway.KeywordStop, reader.Read(gateway.Reply{Text: text}).Keyword, text)
	}
	assert.Equal(t, optout.Reading{PossibleStop: true}, reader.Read(gateway.Reply{Text: "avsluta min order"}))
	assert.Zero(t, reader.Read(gateway.Reply{Text: "thanks"}))
}
