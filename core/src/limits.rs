//! How much input is taken. `docs/operations.md` states the same.

use std::ops::RangeInclusive;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

// Imports. MedMCQA, the largest benchmark, has 182,822 rows.

/// The most that a file may hold, as uploaded and once unpacked.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// An upload is deleted this long after it arrived.
pub const UPLOAD_HOURS: u64 = 24;
pub const MAX_ROWS: u32 = 1_000_000;
/// Of a text file, with the blank ones and those inside a cell.
pub const MAX_LINES: u32 = 20_000_000;
pub const MAX_COLUMNS: usize = 256;
/// Of a text file, with the columns that are ignored.
pub const MAX_ROW_BYTES: usize = 4 * MIB;
/// The fields of one question together, and so each of them.
pub const MAX_QUESTION_BYTES: usize = 256 * KIB;
pub const OPTION_COUNTS: RangeInclusive<usize> = 2..=10;
/// For the process that reads an import's files.
pub const READER_MEMORY_BYTES: u64 = 4 << 30;
/// Of processor time, so that a busy machine refuses no more than an idle one.
pub const READER_SECONDS: u64 = 300;

// Runs.

pub const STRATEGY_COUNTS: RangeInclusive<usize> = 1..=32;
pub const BENCHMARK_COUNTS: RangeInclusive<usize> = 1..=32;
pub const SHOTS: RangeInclusive<u8> = 1..=32;
pub const VOTES: RangeInclusive<u8> = 1..=64;
pub const TRIES: RangeInclusive<u8> = 1..=10;
/// For a reply, and again for its thinking.
pub const REPLY_TOKENS: RangeInclusive<u32> = 1..=131_072;
pub const SEED_COUNTS: RangeInclusive<usize> = 1..=100;
/// Of a run or a strategy, in characters.
pub const NAME_LENGTHS: RangeInclusive<usize> = 1..=120;

pub const MAX_SYSTEM_PROMPT_BYTES: usize = 32 * KIB;
/// As compact JSON.
pub const MAX_EXTRA_BODY_BYTES: usize = 16 * KIB;

// Templates.

pub const MAX_TEMPLATE_BYTES: usize = 32 * KIB;
/// What a template may write beyond [`TEMPLATE_REPEATS`] copies of its values.
pub const MAX_TEMPLATE_OUTPUT_BYTES: usize = 64 * KIB;
pub const TEMPLATE_REPEATS: usize = 3;
/// Per rendering. minijinja charges one for an instruction, and one for every 64 bytes that it handles.
pub const TEMPLATE_FUEL: u64 = 20_000;

// Endpoints.

pub const MAX_ENDPOINT_URLS: usize = 64;
pub const CONCURRENCIES: RangeInclusive<u32> = 1..=1024;
pub const TIMEOUT_SECONDS: RangeInclusive<u32> = 1..=86_400;
/// Leaves 16 bytes for each token of the longest reply and thinking.
pub const MAX_ANSWER_BYTES: usize = 4 * MIB;
