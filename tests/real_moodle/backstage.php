<?php
// Fills a trial Moodle with a class's work, and does what its teachers would do there, through Moodle's own functions.
// Usage: php backstage.php MOODLE_FOLDER ACTION JSON_ARGUMENTS. It prints the result as JSON.

use mod_quiz\quiz_attempt;
use mod_quiz\quiz_settings;

define('CLI_SCRIPT', true);
require($argv[1] . '/config.php');
require_once($CFG->libdir . '/testing/generator/lib.php');
require_once($CFG->libdir . '/testing/classes/util.php');
require_once($CFG->libdir . '/gradelib.php');
require_once($CFG->dirroot . '/mod/quiz/locallib.php');
require_once($CFG->dirroot . '/mod/assign/locallib.php');
require_once($CFG->dirroot . '/grade/grading/lib.php');

class backstage {
    private testing_data_generator $generator;

    public function __construct() {
        global $CFG;
        $CFG->noemailever = true;
        $CFG->debug = DEBUG_NONE;
        $CFG->debugdeveloper = false;
        $this->generator = new testing_data_generator();
    }

    /** A course with a teacher, an assistant and students, who sign in as SHORTNAME-t, -a, -s1 and so on. */
    public function course(string $shortname, string $lang, int $students, string $password): array {
        global $DB;
        $course = $this->generator->create_course(['shortname' => $shortname, 'fullname' => $shortname, 'lang' => $lang]);
        $people = ['t' => ['editingteacher', 'Teacher', 'One'], 'a' => ['teacher', 'Assistant', 'One']];
        foreach (range(1, $students) as $number) {
            $people["s$number"] = ['student', 'Student', (string) $number];
        }
        $hash = hash_internal_user_password($password, true);
        $users = [];
        foreach ($people as $who => [$role, $firstname, $lastname]) {
            $username = "$shortname-$who";
            $email = "$username@example.com";
            $user = $this->generator->create_user(compact('username', 'firstname', 'lastname', 'email'));
            $DB->set_field('user', 'password', $hash, ['id' => $user->id]);
            $this->generator->enrol_user($user->id, $course->id, $role);
            $users[$who] = (int) $user->id;
        }
        return ['id' => (int) $course->id, 'users' => $users];
    }

    /** Slot 1 draws one of the essays (4 points), 2 is a short answer (2), and 3 is true or false (1.5). */
    public function quiz(int $course, string $name, array $essays): array {
        $quiz = $this->generator->create_module('quiz', ['course' => $course, 'name' => $name, 'grade' => 15, 'section' => 1]);
        $questions = $this->generator->get_plugin_generator('core_question');
        $context = context_module::instance($quiz->cmid);
        $drawn = $questions->create_question_category(['contextid' => $context->id]);
        $fixed = $questions->create_question_category(['contextid' => $context->id]);
        foreach ($essays as $prompt => $graderinfo) {
            $this->question($drawn, 'essay', $prompt, [
                'responseformat' => 'editor', 'responserequired' => 1, 'responsefieldlines' => 5, 'attachments' => 0,
                'attachmentsrequired' => 0, 'maxbytes' => 0, 'graderinfo' => self::html($graderinfo),
                'responsetemplate' => self::html(''),
            ]);
        }
        $structure = quiz_settings::create($quiz->id)->get_structure();
        $filter = ['category' => ['jointype' => 1, 'values' => [$drawn->id], 'filteroptions' => ['includesubcategories' => false]]];
        $structure->add_random_questions(1, 1, ['filter' => $filter]);
        $short = $this->question($fixed, 'shortanswer', 'The _____ is the middle value.', [
            'usecase' => 0, 'answer' => ['median'], 'fraction' => [1], 'feedback' => [self::html('')],
        ]);
        quiz_add_quiz_question($short->id, $quiz, 1, 2);
        $choice = $this->question($fixed, 'truefalse', '2 is prime.', [
            'correctanswer' => 1, 'feedbacktrue' => self::html(''), 'feedbackfalse' => self::html(''),
        ]);
        quiz_add_quiz_question($choice->id, $quiz, 1, 1.5);
        $this->set_maximum($quiz->id, 1, 4);
        return ['id' => (int) $quiz->id, 'cmid' => (int) $quiz->cmid];
    }

    /** By user id, an essay and a short answer. Everyone gets the third question right. */
    public function attempt(int $quiz, array $answers): array {
        $attempts = [];
        foreach ($answers as $userid => [$essay, $short]) {
            self::become($userid);
            $row = quiz_prepare_and_start_new_attempt(quiz_settings::create($quiz, $userid), 1, null);
            $attempt = quiz_attempt::create($row->id);
            $attempt->process_submitted_actions(time(), false, [
                1 => ['answer' => $essay, 'answerformat' => FORMAT_HTML], 2 => ['answer' => $short], 3 => ['answer' => 1],
            ]);
            $attempt->process_attempt(time(), true, false, false);
            $attempts[$userid] = (int) $row->id;
        }
        return $attempts;
    }

    public function set_maximum(int $quiz, int $slot, float $maximum): void {
        $settings = quiz_settings::create($quiz);
        $structure = $settings->get_structure();
        $structure->update_slot_maxmark($structure->get_slot_by_number($slot), $maximum);
        $calculator = $settings->get_grade_calculator();
        $calculator->recompute_quiz_sumgrades();
        $calculator->recompute_all_attempt_sumgrades();
        $calculator->recompute_all_final_grades();
        quiz_update_grades($settings->get_quiz(), 0, true);
    }

    /** An assignment with these texts by user id. It is out of 20, unless a scale's steps are given. */
    public function assignment(int $course, string $name, array $texts, array $rubric = [], array $guide = [],
            string $scale = '', array $settings = []): array {
        $grade = $scale ? -$this->generator->create_scale(['scale' => $scale, 'courseid' => $course])->id : 20;
        $made = $this->generator->create_module('assign', $settings + [
            'course' => $course, 'name' => $name, 'intro' => 'Capital of Australia?', 'grade' => $grade, 'section' => 1,
            'submissiondrafts' => 0, 'assignsubmission_onlinetext_enabled' => 1, 'assignfeedback_comments_enabled' => 1,
            'assignfeedback_offline_enabled' => 1,
        ]);
        $context = context_module::instance($made->cmid);
        if ($rubric) {
            $rubrics = $this->generator->get_plugin_generator('gradingform_rubric');
            $rubrics->create_instance($context, 'mod_assign', 'submissions', 'Rubric', '', $rubric);
        }
        if ($guide) {
            $guides = $this->generator->get_plugin_generator('gradingform_guide');
            $criteria = array_map(fn($points) => ['description' => '', 'descriptionmarkers' => '', 'maxscore' => $points], $guide);
            $guides->create_instance($context, 'mod_assign', 'submissions', 'Guide', '', $criteria);
        }
        foreach ($texts as $userid => $text) {
            self::become($userid);
            $notices = [];
            $submission = (object) ['userid' => $userid, 'onlinetext_editor' => self::html($text) + ['itemid' => 0]];
            (new assign($context, null, null))->save_submission($submission, $notices);
        }
        return ['id' => (int) $made->id, 'cmid' => (int) $made->cmid];
    }

    /** Puts these users in a group, and has the activity use separate groups. */
    public function separate(int $course, int $cmid, array $users): void {
        global $DB;
        $group = $this->generator->create_group(['courseid' => $course]);
        foreach ($users as $userid) {
            $this->generator->create_group_member(['groupid' => $group->id, 'userid' => $userid]);
        }
        $DB->set_field('course_modules', 'groupmode', SEPARATEGROUPS, ['id' => $cmid]);
        rebuild_course_cache($course, true);
    }

    public function allocate(int $cmid, int $user, int $marker): void {
        $assign = new assign(context_module::instance($cmid), null, null);
        $flags = $assign->get_user_flags($user, true);
        $flags->allocatedmarker = $marker;
        $assign->update_user_flags($flags);
    }

    /** Takes a capability from the non-editing teachers of one activity. */
    public function prohibit(int $cmid, string $capability): void {
        global $DB;
        $role = $DB->get_field('role', 'id', ['shortname' => 'teacher']);
        assign_capability($capability, CAP_PROHIBIT, $role, context_module::instance($cmid)->id, true);
    }

    /** Gives the quiz's own column a weight of 0, or its natural one again. */
    public function discount(int $course, int $quiz, bool $on = true): void {
        $item = grade_item::fetch(['courseid' => $course, 'itemmodule' => 'quiz', 'iteminstance' => $quiz]);
        $item->weightoverride = (int) $on;
        $item->aggregationcoef2 = 0;
        $item->update();
        grade_regrade_final_grades($course);
    }

    public function override(int $course, int $quiz, int $user): void {
        $item = grade_item::fetch(['courseid' => $course, 'itemmodule' => 'quiz', 'iteminstance' => $quiz]);
        $item->update_final_grade($user, 1);
    }

    /** A token made by hand, with exactly these functions and capabilities. */
    public function token(array $functions, array $capabilities): string {
        global $DB;
        set_config('enablewebservices', 1);
        \core\plugininfo\webservice::enable_plugin('rest', 1);
        $name = 'byhand' . strtolower(random_string(6));
        $system = context_system::instance();
        $user = $this->generator->create_user(['username' => $name, 'firstname' => 'Course', 'lastname' => 'staff']);
        $role = create_role($name, $name, '');
        foreach ($capabilities as $capability) {
            assign_capability($capability, CAP_ALLOW, $role, $system->id);
        }
        role_assign($role, $user->id, $system);
        $service = (object) ['name' => $name, 'enabled' => 1, 'restrictedusers' => 0, 'timecreated' => time()];
        $service->id = $DB->insert_record('external_services', $service);
        foreach ($functions as $function) {
            $DB->insert_record('external_services_functions', ['externalserviceid' => $service->id, 'functionname' => $function]);
        }
        return \core_external\util::generate_token(EXTERNAL_TOKEN_PERMANENT, $service, $user->id, $system);
    }

    public function plugin_token(): string {
        global $DB;
        $service = $DB->get_field('external_services', 'id', ['shortname' => 'local_groupgrade']);
        return $DB->get_field('external_tokens', 'token', ['externalserviceid' => $service]);
    }

    public function end_plugin_token_in(int $days): void {
        global $DB;
        $DB->set_field('external_tokens', 'validuntil', time() + $days * DAYSECS, ['token' => $this->plugin_token()]);
    }

    public function count(string $rows): int {
        global $DB;
        return $DB->count_records_sql("SELECT COUNT(1) FROM $rows");
    }

    /** By user id, the course's total. */
    public function totals(int $course): array {
        global $DB;
        grade_regrade_final_grades($course);
        $item = grade_item::fetch_course_item($course);
        $totals = $DB->get_records_menu('grade_grades', ['itemid' => $item->id], '', 'userid, finalgrade');
        return array_map('floatval', array_filter($totals, 'is_numeric'));
    }

    private function question(stdClass $category, string $type, string $prompt, array $fields): stdClass {
        $form = (object) ($fields + [
            'category' => "$category->id,$category->contextid", 'name' => $prompt, 'questiontext' => self::html($prompt),
            'generalfeedback' => self::html(''), 'defaultmark' => 1, 'penalty' => 0, 'status' => 'ready',
        ]);
        return question_bank::get_qtype($type)->save_question((object) ['qtype' => $type], $form);
    }

    private static function html(string $text): array {
        return ['text' => $text, 'format' => FORMAT_HTML];
    }

    public static function become(int $userid): void {
        \core\session\manager::set_user(core_user::get_user($userid));
    }
}

backstage::become(get_admin()->id);
echo json_encode((new backstage())->{$argv[2]}(...json_decode($argv[3], true)));
