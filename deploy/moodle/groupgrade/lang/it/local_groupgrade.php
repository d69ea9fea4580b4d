<?php
// This file is part of Moodle - https://moodle.org/
//
// Moodle is free software: you can redistribute it and/or modify
// it under the terms of the GNU General Public License as published by
// the Free Software Foundation, either version 3 of the License, or
// (at your option) any later version.
//
// Moodle is distributed in the hope that it will be useful,
// but WITHOUT ANY WARRANTY; without even the implied warranty of
// MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the
// GNU General Public License for more details.
//
// You should have received a copy of the GNU General Public License
// along with Moodle.  If not, see <https://www.gnu.org/licenses/>.

/**
 * Italian.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

defined('MOODLE_INTERNAL') || die();

$string['address'] = 'Indirizzo di groupgrade';
$string['address_desc'] = 'Salvando un indirizzo si attivano i web service e il protocollo REST, si aggiunge groupgrade come tool esterno e si creano per esso un utente, un ruolo e un token. Con quel token può leggere quiz, compiti e valutazioni di ogni corso, e valutare a nome dei docenti. Viene poi mostrato, una sola volta, un codice di connessione. Salvando un indirizzo vuoto il token viene revocato. Per un nuovo codice, fai così e poi salva di nuovo l\'indirizzo.';
$string['connected'] = 'Manca un passaggio. Sul server di groupgrade esegui <strong>groupgrade platform connect</strong> e incolla questo codice. Tienilo segreto come una password.';
$string['gradeingroups'] = 'Valuta a gruppi';
$string['groupgrade:actforgraders'] = 'Leggere e valutare i lavori degli studenti a nome dei loro valutatori';
$string['linkhidden'] = 'Non puoi aprire l\'attività "groupgrade" di questo corso, da cui si avvia lo strumento. Un docente può rendertela disponibile.';
$string['maynotgrade'] = 'Può farlo solo chi è iscritto al corso e può valutare questa attività.';
$string['notconnected'] = 'Questo sito non è connesso a groupgrade. Un amministratore può inserirne l\'indirizzo nelle impostazioni del plugin.';
$string['outofreach'] = 'Questo studente non è tra quelli che il valutatore può valutare.';
$string['pluginname'] = 'groupgrade';
$string['privacy:metadata'] = 'Quando un docente valuta un quiz o un compito in groupgrade, i lavori degli studenti vengono inviati lì. Le richieste di esportazione o cancellazione si evadono sul server di groupgrade.';
$string['privacy:metadata:email'] = 'L\'indirizzo email, per abbinare gli studenti alle righe dei file caricati.';
$string['privacy:metadata:fullname'] = 'Il nome, da mostrare ai valutatori.';
$string['privacy:metadata:grades'] = 'Punteggi, valutazioni e commenti, perché nessuno sia sostituito senza chiedere.';
$string['privacy:metadata:responses'] = 'Le risposte scritte e i nomi dei loro file, da valutare.';
$string['privacy:metadata:userid'] = 'L\'ID utente, per riportare le valutazioni alla persona giusta.';
$string['role_desc'] = 'Per l\'utente con cui groupgrade chiama Moodle. Non assegnarlo a nessun altro.';
$string['tool_desc'] = 'Valuta a gruppi brevi risposte aperte.';
