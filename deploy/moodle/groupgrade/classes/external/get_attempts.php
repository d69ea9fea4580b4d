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

namespace local_groupgrade\external;

use core_external\external_api;
use core_external\external_function_parameters;
use core_external\external_multiple_structure;
use core_external\external_single_structure;
use core_external\external_value;
use core_question\local\bank\question_version_status;
use local_groupgrade\attempts;
use local_groupgrade\grader;
use mod_quiz\quiz_attempt;
use question_attempt;
use question_definition;

/**
 * Some students' attempts at a quiz, as data. The core function gives a rendered page of one, with no question ids.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class get_attempts extends external_api {
    /**
     * Describes the parameters.
     *
     * @return external_function_parameters
     */
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'quizid' => new external_value(PARAM_INT, 'The quiz'),
            'graderid' => new external_value(PARAM_INT, 'With whose rights'),
            'userids' => new external_multiple_structure(new external_value(PARAM_INT, 'A student')),
            'texts' => new external_value(PARAM_BOOL, 'Whether to return questions and answers, or only marks'),
        ]);
    }

    /**
     * The attempts of those of these students who have one. One reading serves all of a quiz's graders, whatever their groups.
     *
     * @param int $quizid
     * @param int $graderid
     * @param int[] $userids
     * @param bool $texts
     * @return array
     */
    public static function execute(int $quizid, int $graderid, array $userids, bool $texts): array {
        self::validate_parameters(self::execute_parameters(), compact('quizid', 'graderid', 'userids', 'texts'));
        [, $cm] = get_course_and_cm_from_instance($quizid, 'quiz');

        return grader::act_in($cm, $graderid, function () use ($cm, $userids, $texts): array {
            $attempts = new attempts($cm);
            $result = ['attempts' => [], 'questions' => []];
            foreach (array_filter(array_map([$attempts, 'of'], $userids)) as $attempt) {
                $responses = [];
                foreach ($attempt->get_slots() as $slot) {
                    $qa = $attempt->get_question_attempt($slot);
                    $response = self::marking($attempt, $qa);
                    if ($texts && self::is_written($qa->get_question(false))) {
                        $response += self::answer($qa, $cm->context);
                        $result['questions'][$qa->get_question_id()] ??= self::question($qa);
                    }
                    $responses[] = $response;
                }
                $result['attempts'][] = [
                    'id' => $attempt->get_attemptid(),
                    'userid' => $attempt->get_userid(),
                    'shown' => $attempts->is_shown($attempt),
                    'responses' => $responses,
                ];
            }
            return $result;
        });
    }

    /**
     * Whether a question is answered in free text.
     *
     * @param question_definition $question
     * @return bool
     */
    private static function is_written(question_definition $question): bool {
        $type = $question->get_type_name();
        return $type === 'shortanswer' || ($type === 'essay' && $question->responseformat !== 'noinline');
    }

    /**
     * How a response is marked.
     *
     * @param quiz_attempt $attempt
     * @param question_attempt $qa
     * @return array
     */
    private static function marking(quiz_attempt $attempt, question_attempt $qa): array {
        [$comment, $format, $step] = $qa->get_manual_comment();
        return [
            'slot' => $qa->get_slot(),
            'number' => $attempt->get_question_number($qa->get_slot()),
            'maxmark' => $qa->get_max_mark(),
            'mark' => $qa->get_mark(),
            'waiting' => $qa->get_state() == \question_state::$needsgrading,
            'byhand' => $step !== null,
            'comment' => $format == FORMAT_HTML ? $comment : nl2br(s($comment)),
            'seal' => attempts::seal($qa),
        ];
    }

    /**
     * What the student wrote, as the review page shows it.
     *
     * @param question_attempt $qa
     * @param \context $context
     * @return array
     */
    private static function answer(question_attempt $qa, \context $context): array {
        $question = $qa->get_question(false);
        $step = $qa->get_last_step_with_qt_var('answer');
        $text = (string) $step->get_qt_var('answer');
        $ishtml = $question->get_type_name() === 'essay' && str_starts_with($question->responseformat, 'editor');
        if ($ishtml && $text !== '') {
            $text = $qa->rewrite_response_pluginfile_urls($text, $context->id, 'answer', $step);
            $text = format_text($text, $step->get_qt_var('answerformat'), ['para' => false, 'context' => $context]);
        }
        $files = [];
        foreach ($question->qtype->response_file_areas() as $area) {
            foreach ($qa->get_last_qt_files($area, $context->id) as $file) {
                $files[] = [
                    'area' => $area,
                    'filename' => $file->get_filename(),
                    'filesize' => $file->get_filesize(),
                    'timemodified' => $file->get_timemodified(),
                ];
            }
        }
        return ['questionid' => $question->id, 'answer' => $text, 'ishtml' => $ishtml, 'files' => $files];
    }

    /**
     * A question, in the version that the student was given and in its newest.
     *
     * @param question_attempt $qa
     * @return array
     */
    private static function question(question_attempt $qa): array {
        global $DB;

        $given = $qa->get_question(false);
        $entryid = $DB->get_field('question_versions', 'questionbankentryid', ['questionid' => $given->id], MUST_EXIST);
        $ready = ['questionbankentryid' => $entryid, 'status' => question_version_status::QUESTION_STATUS_READY];
        $versions = $DB->get_records('question_versions', $ready, 'version DESC', 'questionid', 0, 1);
        $newest = $versions ? \question_bank::load_question(array_key_first($versions)) : $given;
        return [
            'id' => $given->id,
            'entryid' => $entryid,
            'type' => $given->get_type_name(),
            'given' => self::version($given, $qa),
            'newest' => self::version($newest, $qa),
        ];
    }

    /**
     * One version's text, and what it tells a grader.
     *
     * @param question_definition $question
     * @param question_attempt $qa
     * @return array
     */
    private static function version(question_definition $question, question_attempt $qa): array {
        $version = ['text' => $question->format_questiontext($qa), 'graderinfo' => '', 'accepted' => []];
        if ($question instanceof \qtype_essay_question) {
            $info = (string) $question->graderinfo;
            $format = $question->graderinfoformat;
            $version['graderinfo'] = $question->format_text($info, $format, $qa, 'qtype_essay', 'graderinfo', $question->id);
        } else if ($question instanceof \qtype_shortanswer_question) {
            $right = array_filter($question->get_answers(), fn($answer) => $answer->fraction >= 1);
            $version['accepted'] = array_map(fn($answer) => $question->clean_response($answer->answer), $right);
        }
        return $version;
    }

    /**
     * Describes the result.
     *
     * @return external_single_structure
     */
    public static function execute_returns(): external_single_structure {
        $version = new external_single_structure([
            'text' => new external_value(PARAM_RAW, 'The question, as HTML'),
            'graderinfo' => new external_value(PARAM_RAW, 'An essay\'s information for graders, as HTML'),
            'accepted' => new external_multiple_structure(new external_value(PARAM_RAW, 'A short answer that gets full marks')),
        ]);
        $file = new external_single_structure([
            'area' => new external_value(PARAM_AREA, 'Whether it is in the answer or among the attachments'),
            'filename' => new external_value(PARAM_RAW, 'Its name'),
            'filesize' => new external_value(PARAM_INT, 'Its size'),
            'timemodified' => new external_value(PARAM_INT, 'When it was changed'),
        ]);
        $response = new external_single_structure([
            'slot' => new external_value(PARAM_INT, 'Its place in the quiz'),
            'number' => new external_value(PARAM_RAW, 'The number that the student saw'),
            'maxmark' => new external_value(PARAM_FLOAT, 'What it is worth'),
            'mark' => new external_value(PARAM_FLOAT, 'Its mark, or null'),
            'waiting' => new external_value(PARAM_BOOL, 'Whether it requires grading'),
            'byhand' => new external_value(PARAM_BOOL, 'Whether a person has marked it or commented on it'),
            'comment' => new external_value(PARAM_RAW, 'The comment, as HTML'),
            'seal' => new external_value(PARAM_ALPHANUM, 'To be handed back with a new mark'),
            'questionid' => new external_value(PARAM_INT, 'Only with texts, for an answer in free text', VALUE_OPTIONAL),
            'answer' => new external_value(PARAM_RAW, 'Likewise', VALUE_OPTIONAL),
            'ishtml' => new external_value(PARAM_BOOL, 'Whether the answer is HTML or plain text', VALUE_OPTIONAL),
            'files' => new external_multiple_structure($file, 'The answer\'s files', VALUE_OPTIONAL),
        ]);
        return new external_single_structure([
            'attempts' => new external_multiple_structure(new external_single_structure([
                'id' => new external_value(PARAM_INT, 'The attempt'),
                'userid' => new external_value(PARAM_INT, 'The student'),
                'shown' => new external_value(PARAM_BOOL, 'Whether the student can see its marks and comments now'),
                'responses' => new external_multiple_structure($response),
            ])),
            'questions' => new external_multiple_structure(new external_single_structure([
                'id' => new external_value(PARAM_INT, 'The version that a student was given'),
                'entryid' => new external_value(PARAM_INT, 'The question bank entry, which all versions share'),
                'type' => new external_value(PARAM_PLUGIN, 'essay or shortanswer'),
                'given' => $version,
                'newest' => $version,
            ])),
        ]);
    }
}
