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

namespace local_groupgrade;

use cm_info;
use mod_quiz\question\display_options;
use mod_quiz\quiz_attempt;
use question_attempt;
use stdClass;

defined('MOODLE_INTERNAL') || die();

global $CFG;
require_once($CFG->dirroot . '/mod/quiz/locallib.php');
require_once($CFG->libdir . '/gradelib.php');

/**
 * The attempts at one quiz that groupgrade grades: one for each student.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class attempts {
    /** @var stdClass The quiz's row. */
    private stdClass $quiz;

    /**
     * Constructor.
     *
     * @param cm_info $cm The quiz.
     */
    public function __construct(
        /** @var cm_info The quiz. */
        private cm_info $cm,
    ) {
        global $DB;

        $this->quiz = $DB->get_record('quiz', ['id' => $cm->instance], '*', MUST_EXIST);
    }

    /**
     * A student's last finished attempt, or the first if the quiz grades that one.
     *
     * @param int $userid
     * @return quiz_attempt|null
     */
    public function of(int $userid): ?quiz_attempt {
        global $DB;

        $finished = ['quiz' => $this->quiz->id, 'userid' => $userid, 'state' => quiz_attempt::FINISHED, 'preview' => 0];
        $order = $this->quiz->grademethod == QUIZ_ATTEMPTFIRST ? 'attempt ASC' : 'attempt DESC';
        $rows = $DB->get_records('quiz_attempts', $finished, $order, '*', 0, 1);
        return $rows ? new quiz_attempt(reset($rows), $this->quiz, $this->cm, $this->cm->get_course()) : null;
    }

    /**
     * Whether the student can see the attempt's marks and comments now.
     *
     * @param quiz_attempt $attempt
     * @return bool
     */
    public function is_shown(quiz_attempt $attempt): bool {
        $quiz = quiz_update_effective_access(clone $this->quiz, $attempt->get_userid());
        $options = display_options::make_from_quiz($quiz, quiz_attempt_state($quiz, $attempt->get_attempt()));
        $reviewable = $this->cm->visible && $options->attempt;
        return $reviewable && $options->marks >= display_options::MARK_AND_MAX && $options->manualcomment;
    }

    /**
     * Those of these students whose grade is locked or overridden in the gradebook, so that no mark would change it.
     *
     * @param int[] $userids
     * @return int[]
     */
    public function fixed(array $userids): array {
        $item = \grade_item::fetch([
            'courseid' => $this->cm->course,
            'itemtype' => 'mod',
            'itemmodule' => 'quiz',
            'iteminstance' => $this->quiz->id,
            'itemnumber' => 0,
        ]);
        if (!$item || !$userids) {
            return [];
        }
        if ($item->is_locked()) {
            return $userids;
        }
        $grades = \grade_grade::fetch_users_grades($item, $userids, false);
        return array_keys(array_filter($grades, fn($grade) => $grade->locked || $grade->overridden));
    }

    /**
     * A value that changes whenever a question's mark, maximum or comment does, by hand or by a regrade.
     *
     * @param question_attempt $qa
     * @return string
     */
    public static function seal(question_attempt $qa): string {
        return sha1(json_encode([$qa->get_num_steps(), $qa->get_fraction(), $qa->get_max_mark(), $qa->get_manual_comment()[0]]));
    }
}
