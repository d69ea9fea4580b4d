"""The pages' Italian. It is apart from the tool's translations, with which the practice LMS shares nothing."""

ITALIAN = {
    "Practice LMS": "LMS di prova",
    "All accounts are made up.": "Tutti gli account sono inventati.",
    "All courses": "Tutti i corsi",
    "Enter as the teacher": "Entra come docente",
    "Enter as the assistant": "Entra come assistente",
    "Enter as a student": "Entra come studente",
    "Students": "Studenti",
    "Student": "Studente",
    "teacher": "docente",
    "assistant": "assistente",
    "student": "studente",
    "You are": "Sei",
    "Switch": "Cambia",
    "Activities": "Attività",
    "No activities yet.": "Non ci sono ancora attività.",
    "Add an activity": "Aggiungi un'attività",
    "Gradebook": "Registro valutatore",
    "Points": "Punti",
    "hidden from students": "nascosta agli studenti",
    "Grade": "Valutazione",
    "Feedback": "Feedback",
    "New feedback (optional)": "Nuovo feedback (facoltativo)",
    "late": "in ritardo",
    "Edit": "Modifica",
    "Save": "Salva",
    "Untick “Overridden”": "Togli la spunta a “Modificata”",
    "Cancel": "Annulla",
    "Continue": "Continua",
    "This page cannot be shown": "Impossibile mostrare questa pagina",
    "Type a number, zero or more, or leave it empty.": "Scrivi un numero, da zero in su, o lascia vuoto.",
    "Choose someone who is enrolled in this course.": "Scegli una persona iscritta a questo corso.",
    "Only a teacher can add an activity.": "Solo un docente può aggiungere un'attività.",
    "Only a teacher can edit a grade.": "Solo un docente può modificare una valutazione.",
    "This activity is not available.": "Questa attività non è disponibile.",
}


def phrase(language: str, english: str) -> str:
    return ITALIAN[english] if language == "it" else english


def decimal(language: str, value: float | None) -> str:
    text = "" if value is None else f"{value:.5f}".rstrip("0").rstrip(".")
    return text.replace(".", ",") if language == "it" else text
